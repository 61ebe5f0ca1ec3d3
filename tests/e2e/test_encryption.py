"""Encryption at rest with MARKOV_DATABASE_KEY."""

from tests.e2e.mirror import learn, lines, mirrored, said, stored

KEY = "it's a löng key; really"


async def test_a_bot_and_its_backup_are_encrypted(server, make_bot):
    bot, restored = make_bot(MARKOV_DATABASE_KEY=KEY), make_bot(MARKOV_DATABASE_KEY=KEY)
    general = server.general
    general.seed(lines(150, "quokka"), server.alice)
    await bot.start()
    await learn(server, general)
    await mirrored(bot, general)
    assert (await server.bob.slash(general, "markov", seed="quokka")).content.startswith("quokka")
    assert (await bot.cli("backup", restored.database)).returncode == 0
    assert stored(restored, server.guild) == said(general)

    await bot.kill()  # which leaves the write-ahead log
    for data in (bot.database_bytes(), restored.database_bytes()):
        assert b"quokka" not in data
        assert b"SQLite" not in data
    assert KEY not in bot.log

    before = bot.database_bytes()
    for key in ("another key", None):
        bot.environment["MARKOV_DATABASE_KEY"] = key
        await bot.start(ready=False)
        assert await bot.wait() == 78
        (sentence,) = bot.log.splitlines()
        assert "check MARKOV_DATABASE_KEY" in sentence
        assert bot.database_bytes() == before
    bot.environment["MARKOV_DATABASE_KEY"] = KEY
    assert stored(bot, server.guild) == said(general)

    await restored.start()
    general.post(server.alice, "said after the restore")
    await mirrored(restored, general)


async def test_an_existing_database_is_encrypted_once_the_bot_has_stopped(server, bot):
    general = server.general
    general.seed(lines(150, "quokka"), server.alice)
    await bot.start()
    await learn(server, general)
    await mirrored(bot, general)

    refused = await bot.cli("encrypt", MARKOV_DATABASE_KEY=KEY)
    assert refused.returncode == 78
    assert "stop the bot" in refused.stderr
    general.post(server.alice, "the bot carries on")
    await mirrored(bot, general)
    await bot.kill()  # so that some messages are only in the write-ahead log

    bot.environment["MARKOV_DATABASE_KEY"] = KEY
    await bot.start(ready=False)
    assert await bot.wait() == 78
    assert "markov-bot encrypt" in bot.log

    assert (await bot.cli("encrypt")).returncode == 0
    assert not any(b"quokka" in file.read_bytes() for file in bot.folder.iterdir())
    assert stored(bot, server.guild) == said(general)
    before = bot.database_bytes()
    again = await bot.cli("encrypt", MARKOV_DATABASE_KEY="another key")
    assert "already encrypted" in again.stderr
    assert bot.database_bytes() == before

    await bot.start()
    assert (await server.bob.slash(general, "markov", seed="quokka")).content.startswith("quokka")
