from unittest.mock import AsyncMock, Mock

import discord
import pytest

from bot.discord import exchange, reach


@pytest.mark.parametrize(("later", "posted"), [({1, 2, 3}, True), ({1}, False)])
async def test_a_slow_answer_is_judged_again_before_it_is_posted(monkeypatch, later, posted):
    verdicts = [reach.Reach({1, 2}, {}), reach.Reach(later, {})]
    monkeypatch.setattr(reach, "drawn_on", AsyncMock(side_effect=verdicts))
    monkeypatch.setattr(exchange, "_DEFER_AFTER", 0)
    interaction = AsyncMock(client=Mock(), user=Mock(spec=discord.Member))
    interaction.response.is_done = lambda: interaction.response.defer.called

    async with exchange.handling(interaction, private=False) as slow:
        await slow.origins()
        await slow.defer_when_slow()
        await slow.send("staff text")

    assert ("staff text" in str(interaction.mock_calls)) == posted
    assert ("changed while I was thinking" in str(interaction.mock_calls)) != posted


def test_plain_text_keeps_custom_emoji_whole():
    assert exchange.plain("*a* <:my_fat_cat:12> _b_") == r"\*a\* <:my_fat_cat:12> \_b\_"
