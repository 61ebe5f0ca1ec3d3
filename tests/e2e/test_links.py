"""What a reply goes by: links from history and live, and the turns before it."""

from bot.store import learned
from tests.e2e import chatter
from tests.e2e.mirror import another_program, finished, learn, mirrored, reading
from tests.loopback import until


def links(bot, guild):
    with reading(bot, guild) as tx:
        return {it.id: it.reply_to for it in learned.messages(tx) if it.reply_to}


async def answer(server, text):
    message = server.bot_commands.post(server.alice, f"{server.me.mention} {text}")
    (reply,) = await until(lambda: message.replies)
    return reply.content


def thank(server, member):
    thanks = server.general.post(server.alice, "thanks")
    server.general.post(server.alice, "now we bake a cake")
    return server.general.post(member, "np", reply_to=thanks), thanks


async def test_links_are_learned_and_old_messages_gain_theirs_at_a_recheck(discord, server, bot):
    members = [server.guild.add_member(name, server.verified) for name in ("cy", "di", "ed")]
    pairs = [thank(server, member) for member in members[:2]]
    await bot.start()
    await learn(server, server.general)
    await finished(server, server.general)
    pairs.append(thank(server, members[2]))
    pairs[0][0].edit("np!")
    await mirrored(bot, server.general)
    expected = {reply.id: thanks.id for reply, thanks in pairs}
    assert links(bot, server.guild) == expected
    assert await answer(server, "thanks") in ("np", "np!")

    await bot.stop()
    with another_program(bot.database) as db:
        db.execute("UPDATE messages SET answers = 0")  # as in an upgraded database
    held = discord.faults.hold(channel=server.general)
    await bot.start()
    assert not (await answer(server, "thanks")).startswith("np")
    held.release()
    await until(lambda: links(bot, server.guild) == expected)
    await mirrored(bot, server.general)
    assert await answer(server, "thanks") in ("np", "np!")


async def test_a_conversation_keeps_its_subject_until_that_is_taken_back(server, bot):
    await chatter.start(server, bot)
    alice, bob, room = server.alice, server.bob, server.bot_commands

    async def ask(member, text, place=room, **options):
        message = place.post(member, f"{server.me.mention} {text}", **options)
        await until(lambda: message.replies)
        return message

    async def goes_on(member, **options):
        return chatter.said((await ask(member, "zxqv", **options)).replies[0])

    await ask(alice, "violins")
    await ask(alice, "gardens", server.general)
    await ask(bob, "drums")
    assert "violins" in await goes_on(alice)
    assert "drums" in await goes_on(bob)

    (await ask(alice, "engines")).delete()
    (await ask(alice, "coffee")).edit("never mind")
    assert "violins" in await goes_on(alice)

    post = await alice.slash(room, "markov", seed="engines", words=1)
    assert "engines" in await goes_on(bob, reply_to=post.message)
