from unittest.mock import AsyncMock, Mock

import discord
import pytest

from bot.discord import handlers, posting, reach, responder, wording
from bot.settings import Settings
from bot.speech.drafting import Saying
from bot.speech.generation import Request
from bot.text import Blocklist


@pytest.mark.parametrize(
    ("later", "blocked", "posted"),
    [({1, 2, 3}, [], True), ({1}, [], False), ({1, 2}, ["staff"], False)],
)
async def test_a_slow_answer_is_judged_again_before_it_is_posted(
    monkeypatch, later, blocked, posted
):
    verdicts = [reach.Reach({1, 2}, {}), reach.Reach(later, {})]
    monkeypatch.setattr(reach, "drawn_on", AsyncMock(side_effect=verdicts))
    monkeypatch.setattr(responder, "_DEFER_AFTER", 0)
    interaction = AsyncMock(client=Mock(), user=Mock(spec=discord.Member))
    interaction.client.command_ids = {}
    interaction.client.servers.get.return_value = AsyncMock(
        blocklist=Blocklist(blocked), settings=Settings()
    )
    interaction.response.is_done = lambda: interaction.response.defer.called

    async def handler(slow):
        await slow.origins()
        await slow.defer_when_slow()
        await posting.post(slow, 1, Request(), Saying("staff text", True, []))

    await handlers._handling(handler, public=True, admin=False)(interaction)
    assert ("staff text" in str(interaction.mock_calls)) == posted
    assert ("changed while I was thinking" in str(interaction.mock_calls)) != posted


def test_plain_text_keeps_custom_emoji_whole():
    assert wording.plain("*a* <:my_fat_cat:12> _b_") == r"\*a\* <:my_fat_cat:12> \_b\_"
