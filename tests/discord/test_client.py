from bot.discord.client import Cooldowns


def test_a_wait_counts_down_and_follows_a_lowered_cooldown():
    clock = iter([0, 1, 10, 13, 14, 14])
    cooldowns = Cooldowns(lambda: next(clock))
    waits = [cooldowns.wait((1, 2), seconds) for seconds in (3600, 3600, 2, 2, 2, 0)]
    assert waits == [0, 3599, 2, 0, 1, 0]
