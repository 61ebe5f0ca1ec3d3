"""Text that is dense with markup, which random characters alone would seldom produce."""

from hypothesis import settings
from hypothesis import strategies as st

FRAGMENTS = [
    *"()[]{}\"'“”「」*_`|~\\<>#-.,:;!@/+\n\x01\u200b\ufe0f\u0301İßʼ⑴😀ℹ",
    *[" "] * 12,
    *["cat", "Dog", "c", "5", "1.", "猫", "今日は", "สวัสดี", "हिंदी", "1️⃣", ":)", "**", "||", "```"],
    *["<@!1>", "<:wave:2>", "</a b:3>", "https://a.io", "www.", "a@b.io", ".com/", "> ", "]("],
]

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
messages = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=25).map("".join)
