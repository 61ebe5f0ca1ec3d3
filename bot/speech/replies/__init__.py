"""Answering a prompt as this server would.

Most replies are *reactions*: a stock phrase, or an interjection and a short clause, such as "oh,
that makes sense". Both come from how the server's members answer each other.
"""

from bot.speech.replies.replying import REPLY, reply

__all__ = ["REPLY", "reply"]
