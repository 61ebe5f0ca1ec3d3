"""A file may not say whether a thread was private, so its text waits until Discord has."""

import json

import pytest

from tests.e2e.markers import admin, saying, says, whole
from tests.formats import samples
from tests.loopback import File, until

PUBLIC, PRIVATE = ["quokka", "numbat"], ["wombat", "axolotl"]


@pytest.fixture
def messages(server):
    kinds = [{}, {"archived": True}, {"private": True}, {"private": True, "archived": True}]
    return [
        server.general.add_thread(marker, **kind).seed([saying(marker)], server.alice)[0]
        for marker, kind in zip(PUBLIC + PRIVATE, kinds, strict=True)
    ]


def database_of(server, messages):
    rows = [(it.id, 0, it.content) for it in messages]
    threads = {it.id: it.channel.id for it in messages}
    return samples.markov_discord_sqlite(rows, server.general.id, server.guild.id, threads)


async def assert_only_public(server):
    for marker in PUBLIC:
        await until(lambda marker=marker: says(server.alice, server.bot_commands, marker))
    for marker in PRIVATE:
        assert not await says(server.alice, server.bot_commands, marker)


@pytest.mark.parametrize("how", ["plainly", "moved", "shared"])
async def test_only_public_threads_come_into_use(discord, server, bot, messages, how):
    options = {"moved": {"channel": server.bot_commands}, "shared": {"share": "everywhere"}}
    file = File("old.sqlite3", database_of(server, messages))
    await bot.start()
    await admin(server, "import", file=file, **options.get(how, {}))
    await assert_only_public(server)
    assert "2 from threads" in whole(await admin(server, "status"))

    # Neither an export nor a file that calls the thread public lets them out.
    export = await bot.cli("export", "--guild", server.guild.id)
    await admin(server, "unimport", name=file.name)
    await admin(server, "import", file=File("all.jsonl", export.stdout.encode()))
    claim = exporter_json_of_thread(server.general.id, messages[-1].channel.id, "hello")
    await admin(server, "import", file=claim)
    await assert_only_public(server)
    assert not [request for request in discord.requests if request.status == 403]


async def test_stored_threads_wait_until_their_channel_can_be_read(server, bot, messages):
    (bot.folder / "old.sqlite3").write_bytes(database_of(server, messages))
    await bot.cli("import", "old.sqlite3", "--guild", server.guild.id)
    server.general.hide()
    await bot.start()
    assert not await says(server.alice, server.general, "wombat")
    server.general.show()
    await assert_only_public(server)


def exporter_json_of_thread(parent, thread, text):
    document = json.loads(samples.exporter_json([(77, 2, text)], thread, "GuildPublicThread"))
    document["channel"]["categoryId"] = str(parent)
    return File("thread.json", json.dumps(document).encode())


async def test_a_file_that_shows_its_thread_to_be_public_needs_no_check(server, bot):
    await bot.start()
    file = exporter_json_of_thread(404, 405, saying("wombat"))
    await admin(server, "import", file=file, share="everywhere")
    assert await says(server.alice, server.general, "wombat")
