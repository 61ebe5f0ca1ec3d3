"""The loopback's own behaviour, where a mistake in it would hide one in the bot."""

import aiohttp
import pytest
from discord import InteractionType

from tests.loopback import File, RateLimit
from tests.loopback.errors import ApiError
from tests.loopback.interactions import Interaction


@pytest.fixture
async def api(discord):
    headers = {"Authorization": f"Bot {discord.application.token}"}
    async with aiohttp.ClientSession(f"{discord.api_url}/", headers=headers) as session:
        yield session


async def page(api, channel, **query):
    response = await api.get(f"channels/{channel.id}/messages", params=query)
    return [message["content"] for message in await response.json()]


async def test_pages_are_newest_first_from_either_end(api, server):
    messages = server.general.seed("abcdefg")
    assert await page(api, server.general, limit=2) == ["g", "f"]
    assert await page(api, server.general, limit=2, before=messages[4].id) == ["d", "c"]
    assert await page(api, server.general, limit=2, after=messages[1].id) == ["d", "c"]
    assert await page(api, server.general, limit=2, after=0) == ["b", "a"]
    assert await page(api, server.general, before=messages[0].id) == []


async def test_a_deleted_message_still_serves_as_a_cursor(api, server):
    messages = server.general.seed("abc")
    messages[1].delete()
    assert await page(api, server.general, before=messages[1].id) == ["a"]
    assert await page(api, server.general, after=messages[1].id) == ["c"]


async def test_history_is_empty_without_its_permission_and_forbidden_when_hidden(api, server):
    server.general.seed("abc")
    server.general.overwrite(server.me, read_message_history=False)
    assert await page(api, server.general) == []
    server.general.hide()
    response = await api.get(f"channels/{server.general.id}/messages")
    assert (response.status, (await response.json())["code"]) == (403, 50001)


async def test_archived_threads_are_paged_by_when_they_were_archived(api, server):
    threads = {name: server.general.add_thread(name) for name in "abcd"}
    for name in "cab":
        threads[name].archive()
    server.general.add_thread("private", private=True, archived=True)
    url = f"channels/{server.general.id}/threads/archived/public"

    first = await (await api.get(url, params={"limit": 2})).json()
    before = first["threads"][-1]["thread_metadata"]["archive_timestamp"]
    second = await (await api.get(url, params={"limit": 2, "before": before})).json()

    assert [thread["name"] for thread in first["threads"] + second["threads"]] == ["b", "a", "c"]
    assert (first["has_more"], second["has_more"]) == (True, False)


async def test_each_channel_has_its_own_rate_limit_window(api, discord, server):
    now = 0.0
    discord.rate_limit = RateLimit(2, 5.0, clock=lambda: now)

    async def fetch(channel):
        async with api.get(f"channels/{channel.id}/messages") as response:
            remaining, wait = (
                response.headers[f"X-RateLimit-{n}"] for n in ("Remaining", "Reset-After")
            )
            return response.status, int(remaining), float(wait)

    assert await fetch(server.general) == (200, 1, 5.0)
    now = 2.0
    assert await fetch(server.general) == (200, 0, 3.0)
    assert await fetch(server.general) == (429, 0, 3.0)
    assert await fetch(server.staff) == (200, 1, 5.0)
    now = 5.0
    assert await fetch(server.general) == (200, 1, 5.0)
    assert discord.rate_limit.refused == 1


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"content": "hi"}, "could ping"),
        ({"content": "hi", "allowed_mentions": {"parse": ["users"]}}, "could ping"),
        ({"content": "hi", "allowed_mentions": {"parse": [], "replied_user": True}}, "could ping"),
        ({"content": "a" * 2001, "allowed_mentions": {"parse": []}}, "the limit is 2000"),
        ({"content": "", "allowed_mentions": {"parse": []}}, "empty"),
    ],
)
async def test_a_bad_message_is_a_violation(api, discord, server, body, complaint):
    async with api.post(f"channels/{server.general.id}/messages", json=body) as response:
        assert response.status == 400
    assert complaint in discord.violations.pop()


async def test_an_unknown_route_is_a_violation(api, discord):
    async with api.delete("users/@me") as response:
        assert response.status == 404
    assert discord.violations.pop() == "Unknown route: DELETE /api/v10/users/@me"


async def test_an_attachments_address_expires(api, discord, server):
    message = server.general.post(server.alice, files=[File("a.png", b"picture")])

    async def address():
        async with api.get(f"channels/{server.general.id}/messages/{message.id}") as response:
            return (await response.json())["attachments"][0]["url"].removeprefix(
                f"{discord.api_url}/"
            )

    async def status(url):
        async with api.get(url) as response:
            return response.status

    old = await address()
    assert await (await api.get(old)).read() == b"picture"
    discord.skip(days=2)
    fresh = await address()
    assert (await status(old), await status(fresh)) == (404, 200)
    message.delete()
    assert await status(fresh) == 404


@pytest.mark.parametrize("lacking", ["add_reactions", "read_message_history", "external_emojis"])
async def test_a_reaction_takes_permissions(api, discord, server, lacking):
    emoji = discord.add_guild().add_emoji("party")
    first, second = (server.general.post(server.alice, "hi") for _ in range(2))

    async def react(message):
        path = f"channels/{server.general.id}/messages/{message.id}/reactions/party:{emoji.id}/@me"
        async with api.put(path) as response:
            return response.status, message.reactions

    assert await react(first) == (204, {str(emoji): [server.me]})
    server.general.overwrite(server.me, **{lacking: False})
    assert await react(second) == (403, {})


async def test_only_a_first_response_is_exempt_from_permissions(server):
    server.general.overwrite(server.me, attach_files=False)
    interaction = Interaction(InteractionType.application_command, server.alice, server.general, {})
    body, files = {"allowed_mentions": {}}, [File("a.png", b"picture")]
    interaction.acknowledge({"type": 4, "data": body}, files)
    assert interaction.original.files == files
    with pytest.raises(ApiError, match="Missing Permissions"):
        interaction.edit("@original", body, files)
    with pytest.raises(ApiError, match="Missing Permissions"):
        interaction.follow_up(body, files)
