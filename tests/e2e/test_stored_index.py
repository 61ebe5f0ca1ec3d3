"""A server large enough for its index to be kept on disk."""

from random import Random

from benchmarks.corpus import write_rows
from tests.e2e.markers import says
from tests.loopback import until


async def test_the_index_is_opened_after_a_kill_and_follows_an_opt_out(server, bot):
    rng, rows = Random(1), []
    for n in range(1, 30_001):
        author = server.bob if n % 2 else server.alice
        text = " ".join([*(f"w{rng.randrange(200)}" for _ in range(8)), f"{author.name}{n}x"])
        rows.append(
            {"id": n, "channel_id": server.general.id, "author_id": author.id, "text": text}
        )
    write_rows(bot.folder / "chat.jsonl", rows)
    assert (await bot.cli("import", "chat.jsonl", "--guild", server.guild.id)).returncode == 0
    written = bot.index_files
    assert written

    await bot.start()
    assert await says(server.admin, server.general, "alice2x")
    await bot.kill()
    await bot.start()
    assert await says(server.admin, server.general, "bob1x")
    assert bot.index_files == written

    await server.alice.slash(server.general, "markov-me optout")
    assert not await says(server.admin, server.general, "alice29998x")
    await until(lambda: b"alice" not in bot.database_bytes())
    await until(lambda: bot.index_files and not {*bot.index_files} & {*written})
    assert await says(server.admin, server.general, "bob1x")
    assert b"alice" not in bot.database_bytes()
    assert "ERROR" not in bot.log
