"""Files, from the shell and as uploads, meeting a running bot."""

import asyncio
import gzip
import json
import os

from filelock import FileLock

from tests.formats import samples
from tests.loopback import File, until
from tests.loopback.media import Attachment


def rows(messages):
    return [(message.id, message.author.id, message.content) for message in messages]


async def shell(bot, server, *args):
    done = await bot.cli(*args, "--guild", server.guild.id)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def import_file(bot, server, name, data, *options):
    (bot.folder / name).write_bytes(data)
    return await shell(bot, server, "import", name, *options)


async def upload(server, name, data, **options):
    file = File(name, data)
    reply = await server.admin.slash(server.staff, "markov-admin import", file=file, **options)
    await until(lambda: not reply.text.startswith("Importing"))
    assert reply.ephemeral
    return reply.text


async def knows(server, word, channel=None):
    reply = await server.admin.slash(channel or server.bot_commands, "markov", seed=word)
    return not reply.ephemeral and word in reply.content


async def learn(server, channel):
    async def finished():
        reply = await server.admin.slash(server.staff, "markov-admin status", channel=channel)
        return "up to date" in reply.text

    await server.admin.slash(server.staff, "markov-admin learn", channel=channel)
    await until(finished)


async def stored(bot, server):
    _, *lines = map(json.loads, (await shell(bot, server, "export")).splitlines())
    return sorted((int(line["id"]), int(line.get("author_id", 0)), line["text"]) for line in lines)


async def test_history_after_an_import_adds_no_duplicates(server, bot):
    channels = as_json, as_csv, as_sqlite = server.general, server.bot_commands, server.staff
    history = {
        channel: channel.seed([f"note {n // 2} of ours" for n in range(120)], server.admin)
        for channel in channels
    }
    files = {
        "a.json": samples.exporter_json(rows(history[as_json]), as_json.id),
        f"b_{as_csv.id}.csv": samples.exporter_csv(rows(history[as_csv])),
        "c.sqlite3": samples.markov_discord_sqlite(
            rows(history[as_sqlite]), as_sqlite.id, server.guild.id
        ),
    }
    for messages in history.values():
        messages.pop(7).delete()
    await bot.start()
    for name, data in files.items():
        assert "120 learned" in await upload(server, name, data)
    for channel in channels:
        await learn(server, channel)
    expected = sorted(row for messages in history.values() for row in rows(messages))
    assert await stored(bot, server) == expected

    # Not even the file that lacks authors brings back what a member withdrew.
    await server.admin.slash(server.staff, "markov-me optout")
    for name, data in files.items():
        assert ": 0 learned" in await upload(server, name, data)


async def test_imports_obey_consent_erasure_and_the_audience_rule(server, bot):
    alice, bob, general, staff = server.alice, server.bob, server.general, server.staff
    public = general.seed([(alice, "apples are nice"), (bob, "bananas are nice")])
    (forgotten,) = general.seed(["cherries are nice"], alice)
    secret = samples.exporter_json(rows(staff.seed(["secrets are nice"], server.admin)), staff.id)
    export = samples.exporter_json(rows([*public, forgotten]), general.id)
    await bot.start()
    await bob.slash(general, "markov-me optout")
    assert "2 learned" in await import_file(bot, server, "general.json", export)
    await alice.menu(forgotten, "Forget this message")
    assert "0 learned, 1 already known, 2 skipped" in await upload(server, "again.json", export)
    await upload(server, "staff.json", secret)
    assert await knows(server, "apples")
    assert await knows(server, "secrets", staff)
    for word in ("bananas", "cherries", "secrets"):
        assert not await knows(server, word)

    named = samples.exporter_json([(11, alice.id, "dates are nice")], 404)
    shared = samples.exporter_json([(12, alice.id, "figs are nice")], 404)
    assert "unused" in await upload(server, "named.json", named)
    assert "unused" in await upload(server, "shared.json", shared)
    assert "unused" in (await server.admin.slash(staff, "markov-admin status")).text
    assert not await knows(server, "dates", staff)
    assert not await knows(server, "figs", staff)
    assert "unused" not in await upload(server, "named.json", named, channel=staff)
    await import_file(bot, server, "shared.json", shared, "--share", "everywhere")
    assert await knows(server, "dates", staff)
    assert not await knows(server, "dates")
    assert await knows(server, "figs")


async def test_a_guild_moves_with_its_settings_consent_and_cursors(discord, server, make_bot):
    old, new, general = make_bot(), make_bot(), server.general
    history = general.seed([f"we love cake number {n}" for n in range(1500)], server.alice)
    general.add_thread("baking").seed(["they love rain"], server.alice, server.bob)
    await old.start()
    await learn(server, general)
    await server.admin.slash(general, "markov-admin block", phrase="rain")
    await server.admin.slash(general, "markov-admin replies", chance=0.5)
    await server.bob.slash(general, "markov-me optout")
    await server.alice.slash(general, "markov-me imitation", allow=True)
    await server.alice.menu(history[-1], "Forget this message")
    await old.stop()

    export = await shell(old, server, "export")
    state = json.loads(export.partition("\n")[0])
    assert state["messages"] == 1500
    assert [len(state[part]) for part in ("members", "withdrawals", "cursors")] == [2, 1, 2]
    await import_file(new, server, "guild.jsonl", export.encode())
    assert await shell(new, server, "export") == export

    fetched = len(discord.requested("history", general))
    await new.start()
    general.post(server.bob, "bananas are nice")
    general.post(server.alice, "apples are nice")
    await until(lambda: knows(server, "apples"))
    assert not await knows(server, "bananas")
    assert not await knows(server, "rain")
    assert not (await server.bob.slash(general, "markov", user=server.alice)).ephemeral
    await discord.settle()
    assert len(discord.requested("history", general)) - fetched < len(history) / 100


async def test_the_bot_answers_learns_and_forgets_during_an_import(server, bot):
    await bot.start()
    await learn(server, server.general)
    # Through a pipe, the import lasts for as long as the test keeps feeding it.
    os.mkfifo(path := bot.folder / "endless.txt")
    importing = asyncio.create_task(shell(bot, server, "import", path))
    enough = asyncio.Event()

    def feed():
        count = 0
        with path.open("w") as pipe:
            while not enough.is_set() and count < 140_000:
                pipe.write(f"imported line {count % 999} is about thing {count // 999}\n")
                count += 1
            pipe.flush()
            asyncio.run_coroutine_threadsafe(enough.wait(), loop).result()
        return count

    loop = asyncio.get_running_loop()
    feeding = asyncio.create_task(asyncio.to_thread(feed))
    try:
        await until(lambda: knows(server, "imported"))
        message = server.general.post(server.alice, "zebras love stripes")
        await until(lambda: knows(server, "zebras"))
        message.delete()
        assert not await knows(server, "zebras")
        server.general.post(server.alice, "giraffes love spots")
        assert not importing.done()
    finally:
        enough.set()
    count = await feeding
    assert f"{count:,} learned" in await importing
    assert await knows(server, "giraffes")
    assert json.loads(await shell(bot, server, "stats", "--json"))["messages"] == count + 1
    await until(lambda: b"zebras" not in bot.database_bytes())
    assert "locked" not in bot.log
    assert "ERROR" not in bot.log


def export_of(place, **state):
    header = {"markov_bot_export": 1, "messages": 1, "places": [place], "settings": {}}
    header |= {"members": [], "withdrawals": {}, "cursors": []} | state
    return f'{json.dumps(header)}\n{{"id": "9", "text": "grapes are nice", "place": 1}}'.encode()


REFUSED = {
    "cut.jsonl": (b'{"text": "fine"}\n{"text": "hidd', "line 2"),
    "page.html": (b"<!DOCTYPE html><p>hidden", "choosing JSON"),
    "dm.json": (samples.exporter_json([(1, 2, "hidden")], 3, "DirectTextChat", 0), "direct"),
    "thread.json": (samples.exporter_json([(1, 2, "hidden")], 3, "GuildPrivateThread"), "private"),
    "cat.png": (b"\x89PNG\r\n\x1a\n\0\0", "binary data"),
    "old.txt": ("hidden café".encode("cp1252"), "encoding"),
    "deep.json": (b'[{"message": ' + b"[" * 100_000, "malformed"),
    "broken.db": (b"SQLite format 3\0" + b"hidden" * 999, "cannot be read"),
    "long.txt": (b"hidden " * 600_000, "longer than"),
    "bomb.gz": (gzip.compress(b" " * 999_999 + b"\n") * 600, "compression bomb"),
    "huge.jsonl": (export_of([2**70, 0, "", True, False]), "not a valid export"),
    "header.gz": (gzip.compress(export_of([0], pad=" " * 10**7)), "longer than"),
    "places.gz": (gzip.compress(export_of([0], places=[[1]] * 10**6)), "10,000 channels"),
    "rooms.jsonl": (
        b"".join(b'{"text": "hidden", "channel_id": %d}\n' % n for n in range(10_001)),
        "10,000 channels",
    ),
}


async def test_uploads_good_bad_and_hostile(discord, server, bot, monkeypatch):
    await bot.start()
    report = await upload(
        server, "@everyone_*.txt", "café is nice".encode("utf-16"), encoding="utf-16"
    )
    assert "1 learned" in report
    assert "cannot follow opt-outs" in report
    for name, (data, cause) in REFUSED.items():
        refusal = await upload(server, name, data)
        assert name in refusal
        assert cause in refusal
        assert "hidd" not in refusal

    payload = Attachment.payload
    with monkeypatch.context() as patch:
        patch.setattr(Attachment, "payload", lambda it: payload(it) | {"size": 10**8 + 1})
        downloads = len(discord.requested("attachment"))
        assert "at most 100 MB" in await upload(server, "large.txt", b"hidden")
        assert len(discord.requested("attachment")) == downloads

    # An upload cannot speak for members or admins, nor hide under another name.
    forged = export_of(
        [0, 0, "x" * 500, True, False],
        members=[{"id": server.alice.id, "imitation": True}],
        settings={"blocked": ["grapes"]},
    )
    assert "only its messages" in await upload(server, "../../forged.jsonl", forged)
    assert await knows(server, "grapes")
    state = json.loads((await shell(bot, server, "export")).partition("\n")[0])
    assert (state["messages"], state["members"], state["settings"]) == (2, [], {})

    unimport = (server.staff, "markov-admin unimport")
    assert "../../forged.jsonl" in str(
        (await server.admin.autocomplete(*unimport, name="F")).choices
    )
    assert "1 message" in (await server.admin.slash(*unimport, name="../../forged.jsonl")).text
    assert "No import" in (await server.admin.slash(*unimport, name="' OR 1 --")).text
    assert not await knows(server, "grapes")
    assert await knows(server, "café")
    await until(lambda: b"grapes" not in bot.database_bytes())
    for command, option in [
        ("import", {"file": File("a.txt", b"hi")}),
        ("unimport", {"name": "a"}),
    ]:
        reply = await server.bob.slash(
            server.general, f"markov-admin {command}", overridden=True, **option
        )
        assert "Manage Server" in reply.text
    assert "ERROR" not in bot.log


async def test_a_kill_during_an_upload_leaves_no_file(discord, server, bot, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    bot.environment["TMPDIR"] = temporary
    database = samples.markov_discord_sqlite([(9, 0, "grapes")], server.general.id, server.guild.id)
    await bot.start()
    assert "1 learned" in await upload(server, "old.db.gz", gzip.compress(database))

    with FileLock(f"{bot.database}.lock"):  # the import waits with its file open
        file = File("new.db.gz", gzip.compress(database))
        reply = await server.admin.slash(server.staff, "markov-admin import", file=file)
        assert "Importing" in reply.content
        await bot.kill()
    assert not list(temporary.iterdir())


async def test_an_upload_that_does_not_arrive_whole_teaches_nothing(discord, server, bot):
    await bot.start()
    discord.faults.fail(404, "attachment")
    discord.faults.drop("attachment")
    for _ in range(2):
        assert "did not give me that file" in await upload(server, "a.txt", b"grapes")
    assert "1 learned" in await upload(server, "a.txt", b"grapes")


async def test_errors_name_no_option_of_the_command_line(server, bot):
    await bot.start()
    assert "`encoding`" in await upload(server, "old.txt", "café".encode("cp1252"))
    await upload(server, "table.xml", b"<rows></rows>")
    await upload(server, "odd.json", b"what is this")
    await upload(server, "far.json", samples.exporter_json([(1, 2, "hello")], 404))
    await server.admin.slash(server.staff, "markov-admin unimport", name="other")
    assert len(server.staff.sent) == 5
    assert not [it for it in server.staff.sent if "--" in it.text or "markov-bot" in it.text]


async def test_an_uploaded_zip_table_and_data_package(server, bot):
    await bot.start()
    members = {f"{n}.log": f"[09:05] <ann> plums number {n}" for n in range(200)}
    members |= {"pairs.csv": "Q,A\nwe love pears,hidden", "cut.json": '[{"text": "kiwis"}, {"te'}
    report = await upload(server, "chat.zip", samples.zipped(members))
    assert "chat.zip (log): 200 learned" in report
    assert "Q, A. Name one as `column`." in report
    assert "cut short" in report
    assert "cannot follow opt-outs" in report
    assert "1 learned" in await upload(
        server, "pairs.csv", members["pairs.csv"].encode(), column="Q"
    )
    for word in ("plums", "pears", "kiwis"):
        assert await knows(server, word)
    assert not await knows(server, "ann")

    package = samples.zipped(samples.data_package(server.guild.id))
    report = await upload(server, "package.zip", package, share="everywhere")
    assert "(discord-package): 2 learned, 0 already known, 3 skipped" in report
    assert not await knows(server, "secret")
    assert "ERROR" not in bot.log
