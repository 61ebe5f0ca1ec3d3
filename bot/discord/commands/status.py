"""`/markov-admin status`: counts, progress and problems, and never any text."""

from collections import Counter
from collections.abc import Iterator

import discord
from discord.app_commands import describe

from bot.discord import limits
from bot.discord.handlers import Channel, slash
from bot.discord.history import Progress
from bot.discord.messages import channels_in, missing_permissions
from bot.discord.responder import Responder
from bot.discord.wording import NAMES, counted, plain
from bot.errors import UserError
from bot.servers.importing import UNUSED
from bot.servers.server import Holdings

_SHOWN = 30


@slash("markov-admin status", "What I learn from, how far I am, and what is in the way")
@describe(channel="Only this channel or category")
async def status(responder: Responder, channel: Channel | None = None) -> None:
    server, guild = responder.server, responder.guild
    # Before the counts, so that a channel that is called up to date has its full count.
    progress = responder.bot.history.progress(guild.id)
    totals, holdings = await server.totals(), await server.holdings()
    counts, newest = Counter(dict.fromkeys(server.settings.channels, 0)), Counter[int]()
    for origin, count, last in holdings:
        if origin.channel in counts or guild.get_channel(origin.channel):
            counts[origin.channel] += count
            newest[origin.channel] = max(newest[origin.channel], last)
    ids = [id_ for id_ in counts if not channel or id_ in channels_in(guild, channel.id)]
    if not ids and (channel or not totals.imports):
        raise UserError(
            f"I am not learning from {channel.mention if channel else 'any channel'} yet. Pick"
            " channels with `/markov-admin setup`."
        )
    ids.sort(key=lambda id_: not missing_permissions(guild.get_channel(id_)))  # problems first

    lines = [f"I keep **{counted(totals.messages, 'message')}** in all."]
    if server.cache.partial:
        lines.append("Only the newest fit in my memory. My host can raise `memory_mb`.")
    await responder.bot.watch.review(guild)
    shared = server.shared
    ruled = {it.channel for it in server.origins.values() if (it.channel, it.file) not in shared}
    sources = [id_ for id_ in ids if id_ in ruled or id_ in server.settings.channels]
    held = await limits.describe(responder.bot, responder.member, sources)
    for id_ in ids[:_SHOWN]:
        facts = [counted(counts[id_], "message"), *_facts(responder, id_, newest[id_], progress)]
        if server.settings.is_shared(id_):
            facts.append("shared everywhere")
        elif id_ not in held.sources:
            facts.append("may appear in any channel")
        lines.append(f"<#{id_}>: {' · '.join(facts)}")
    if len(ids) > _SHOWN:
        lines.append(f"…and {len(ids) - _SHOWN} more: name one, or its category, as `channel`.")
    files = [] if channel else _imports(responder, totals.imports, holdings)
    await responder.send("\n".join([*lines, *held.lines, *files]), view=held.buttons)


def _facts(responder: Responder, id_: int, newest: int, busy: dict[int, Progress]) -> Iterator[str]:
    if newest:
        yield f"newest {discord.utils.format_dt(discord.utils.snowflake_time(newest), 'R')}"
    if missing := missing_permissions(responder.guild.get_channel(id_)):
        yield f"**I need {' and '.join(missing)}**"
    elif id_ in busy:
        yield ", ".join(_progress(busy[id_]))
    if not responder.server.settings.learns(id_):
        yield "not learning"
    elif not (missing or id_ in busy):
        yield "up to date"


def _progress(progress: Progress) -> Iterator[str]:
    yield f"reading history, {progress.done:.0%}"
    if (seconds := progress.seconds_left) is not None:
        left = f"{seconds / 3600:.0f} h" if seconds > 7200 else f"{max(seconds / 60, 1):.0f} min"
        yield f"about {left} left"
    if progress.threads_left:
        yield f"{counted(progress.threads_left, 'thread')} to go"


def _imports(responder: Responder, counts: dict[str, int], holdings: Holdings) -> Iterator[str]:
    unused, doubted = Counter[str](), responder.server.doubted_threads
    for origin, count, _ in holdings:
        if origin.file and not origin.shared and not responder.guild.get_channel(origin.channel):
            unused[origin.file] += count
    for name, count in list(counts.items())[:_SHOWN]:
        line = f"Imported from {plain(name)}: {counted(count, 'message')}"
        yield f"{line}, **{unused[name]:,} unused**" if unused[name] else line
    if held_back := sum(count for origin, count, _ in holdings if origin.thread in doubted):
        yield f"I hold back {held_back:,} from threads that Discord does not list as public."
    if +unused:
        yield UNUSED.format(**NAMES)
