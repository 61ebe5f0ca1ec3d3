"""`python -m tests.loopback.launch ARGS` is `markov-bot ARGS`, talking to the loopback.

LOOPBACK_PORT         where the loopback listens on 127.0.0.1; required
LOOPBACK_AHEAD        seconds to add to time.time()
LOOPBACK_FILE_LIMIT   bytes past which no file may grow
LOOPBACK_STALLS       if set, report stalls of the event loop on standard error
"""

import asyncio
import os
import resource
import sys
import time

import discord
import yarl
from discord.state import ConnectionState

from tests.loopback.process import STALL_PREFIX

TICK = 0.005


def point_at(port):
    discord.http.Route.BASE = f"http://127.0.0.1:{port}/api/v10"
    discord.asset.Asset.BASE = f"http://127.0.0.1:{port}/api/v10/cdn"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://127.0.0.1:{port}/")


def shorten_pauses():
    """discord.py waits 2 s for more guilds and 5 s between identifies. The loopback is prompt."""
    initialise = ConnectionState.__init__

    def impatient(self, **options):
        initialise(self, **options | {"guild_ready_timeout": 0.15})

    async def no_pause(*_, **__):
        pass

    ConnectionState.__init__ = impatient
    discord.Client.before_identify_hook = no_pause


def shift_time(seconds):
    real_time = time.time
    time.time = lambda: real_time() + seconds


def limit_files(size):
    # A write that is cut short could leave a broken .pyc behind for every later run.
    sys.dont_write_bytecode = True
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


def report_stalls():
    """From login on, print by how much a short timer is late whenever that is more than a tick."""
    login = discord.Client.login

    def tick(due):
        loop = asyncio.get_running_loop()
        if (late := loop.time() - due) > TICK:
            sys.stderr.write(f"{STALL_PREFIX}{late:.4f}\n")
        loop.call_later(TICK, tick, loop.time() + TICK)

    async def watched_login(self, token):
        tick(asyncio.get_running_loop().time())
        await login(self, token)

    discord.Client.login = watched_login


def main():
    port = os.environ.get("LOOPBACK_PORT", "")
    if not port.isdecimal():
        sys.exit("Set LOOPBACK_PORT to the port of a loopback Discord.")
    point_at(port)
    shorten_pauses()
    if ahead := float(os.environ.get("LOOPBACK_AHEAD", "0")):
        shift_time(ahead)
    if size := os.environ.get("LOOPBACK_FILE_LIMIT"):
        limit_files(int(size))
    if os.environ.get("LOOPBACK_STALLS"):
        report_stalls()

    from bot import cli  # only now, so that it finds everything above in place

    cli.main()


if __name__ == "__main__":
    main()
