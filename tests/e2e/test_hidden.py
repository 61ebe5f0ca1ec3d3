"""Guesses at hidden text get no hint, and private numbers are never shown."""

import shutil
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

from tests.e2e.markers import CHAT, learn, says


async def test_the_order_of_suggestions_does_not_tell_what_staff_wrote(server, bot):
    server.staff.seed(["the door code is 7391"], server.admin)
    await bot.start()
    await learn(server, server.staff, server.general)
    for guess in ("1111", "7391", "9999"):
        server.general.post(server.alice, f"qq {guess}")
        await says(server.alice, server.general, "qq")
    offered = await server.alice.autocomplete(server.general, "markov", seed="qq ")
    assert offered.choices == ["qq 1111", "qq 7391", "qq 9999"]


async def test_the_small_print_does_not_confirm_a_phrase_in_staff(server, bot):
    server.staff.seed(["we fire bob"], server.admin)
    server.general.seed(["we fire", "fire bob"], server.alice)
    await bot.start()
    await learn(server, server.staff, server.general)
    reply = await server.alice.slash(server.general, "markov", seed="we")
    assert reply.content == "we fire bob"


async def test_private_numbers_are_neither_kept_nor_shown(server, bot):
    numbers = ["+44 7700 900123", "4111 1111 1111 1111", "203.0.113.7"]
    server.general.seed([*CHAT, *(f"try {number} tonight" for number in numbers)], server.alice)
    await bot.start()
    await learn(server, server.general)
    assert (await server.bob.autocomplete(server.general, "markov", seed="try ")).choices == [
        "try tonight"
    ]
    for part in ("900123", "4111", "203.0.113.7"):
        assert not await says(server.bob, server.general, part)
        assert part.encode() not in bot.database_bytes()


async def test_a_number_that_an_earlier_release_stored_is_not_shown(bot):
    shutil.copy(Path(__file__).parents[1] / "fixtures/schema-1.db", bot.database)
    with closing(sqlite3.connect(bot.database)) as db, db:
        for word, part in ((b"rain", b"900123"), (b"they", b"07700")):
            db.execute("UPDATE texts SET bytes = ? WHERE bytes = ?", (part, word))
        ((text, ids),) = db.execute(
            "SELECT t.id, bytes FROM chains c JOIN texts t ON t.id = text WHERE c.id = 1002"
        )
        they, love, rain = struct.unpack("<3I", ids)
        db.execute(
            "UPDATE texts SET bytes = ? WHERE id = ?", (struct.pack("<3I", love, they, rain), text)
        )
    assert "love 07700 900123" in (await bot.cli("export", "--guild", 10)).stdout
    around = await bot.cli("graph", "love", "--guild", 10)
    assert "cake" in around.stdout
    assert "07700" not in around.stdout
    assert (await bot.cli("say", "-s", "900123", "--guild", 10)).returncode == 1


async def test_what_an_earlier_release_learned_from_deleted_accounts_is_not_shown(bot):
    shutil.copy(Path(__file__).parents[1] / "fixtures/schema-1.db", bot.database)
    with closing(sqlite3.connect(bot.database)) as db, db:
        db.execute("UPDATE chains SET author = 456226577798135808 WHERE id = 1002")
    around = await bot.cli("graph", "love", "--guild", 10)
    assert "cake" in around.stdout
    assert "rain" not in around.stdout


async def test_what_is_said_to_the_bots_role_is_a_prompt_and_is_not_kept(server, bot):
    server.general.seed([*CHAT, f"{server.me.role.mention} wombat please"], server.alice)
    await bot.start()
    await learn(server, server.general)
    server.general.post(server.alice, f"{server.me.role.mention} quokka please")
    for word in ("wombat", "quokka"):
        assert not await says(server.bob, server.general, word)
