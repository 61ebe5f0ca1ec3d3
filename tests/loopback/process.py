"""The real bot, as a child process."""

import asyncio
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.loopback.waiting import PATIENCE, until

PROJECT = Path(__file__).parents[2]
STALL_PREFIX = "loopback stall: "


class BotProcess:
    """A bot that works in `folder`. Leaving an `async with` block kills it if it still runs.

    Keyword arguments, and later changes to `environment`, set its variables; None unsets one.
    """

    def __init__(self, discord, folder, **environment):
        self.discord = discord
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = {
            "DISCORD_TOKEN": discord.application.token,
            "MARKOV_DATABASE": self.folder / "markov.db",
            "MARKOV_COOLDOWN": 0,
            **environment,
        }
        self.lines = []  # the output of every run
        self.stalls = []  # seconds; clear it to measure from now on
        self._first_line = 0
        self._file_limited = False
        self._process = None
        self._reader = None

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.kill()

    @property
    def pid(self):
        return self._process.pid

    @property
    def running(self):
        return self._process is not None and self._process.returncode is None

    @property
    def log(self):
        """The output of the latest run."""
        return "".join(self.lines[self._first_line :])

    @property
    def longest_stall(self):
        return max(self.stalls, default=0.0)

    @property
    def processor_seconds(self):
        """Linux only."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    @property
    def database(self):
        return self.folder / self.environment["MARKOV_DATABASE"]

    @property
    def index_files(self):
        return sorted(Path(f"{self.database}.index").glob("*"))

    def database_bytes(self):
        """The database, its write-ahead log and its index, as someone with the disk finds them."""
        data = self.database.read_bytes()
        for path in (Path(f"{self.database}-wal"), *self.index_files):
            with suppress(FileNotFoundError):
                data += path.read_bytes()
        return data

    async def start(self, *, ready=True, file_limit=None, watch_stalls=False, timeout=PATIENCE):
        """Run the bot, and unless `ready` is false wait until it says that it is ready."""
        assert not self.running, "The bot is already running"
        self._first_line = len(self.lines)
        self._file_limited = file_limit is not None
        self._process = await self._launch(
            ["run"],
            stderr=subprocess.STDOUT,
            LOOPBACK_FILE_LIMIT=file_limit,
            LOOPBACK_STALLS=1 if watch_stalls else None,
        )
        self._reader = asyncio.create_task(self._read(self._process.stdout))
        if ready:
            await self.wait_for_log("Ready:", timeout)
        return self

    async def wait(self, timeout=PATIENCE):
        """Wait for the bot to exit by itself, and return its exit code."""
        await until(self._reader.done, timeout)
        self._reader.result()
        return await self._process.wait()

    async def stop(self):
        return await self._end(signal.SIGTERM)

    async def kill(self):
        return await self._end(signal.SIGKILL)

    async def restart(self, **options):
        code = await self.stop()
        assert code == 0, f"The bot exited with {code}:\n{self.log}"
        await self.start(**options)

    async def wait_for_log(self, text, timeout=PATIENCE):
        """Return the first line of this run that holds `text`."""

        def line():
            found = next((line for line in self.lines[self._first_line :] if text in line), None)
            assert found or not self._reader.done(), f"Exited without {text!r}:\n{self.log}"
            return found

        return await until(line, timeout)

    def set_file_limit(self, size):
        """Change the `file_limit` that the bot was started with; None lifts it. Linux only."""
        assert self._file_limited, "Start the bot with a roomy file_limit first"
        _, most = resource.prlimit(self.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (most if size is None else size, most))

    async def cli(self, *args, timeout=PATIENCE, **environment):
        """Run `markov-bot ARGS` beside the bot, and return a CompletedProcess with text output."""
        process = await self._launch(args, stderr=subprocess.PIPE, **environment)
        try:
            out, errors = await asyncio.wait_for(process.communicate(), timeout)
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        return subprocess.CompletedProcess(args, process.returncode, out.decode(), errors.decode())

    async def _launch(self, args, stderr, **environment):
        # A developer's own token and settings must not reach a test.
        own = ("DISCORD_", "MARKOV_", "LOOPBACK_")
        variables = {
            **{name: value for name, value in os.environ.items() if not name.startswith(own)},
            "PYTHONPATH": PROJECT,
            "PYTHONUNBUFFERED": 1,
            "PYTHONDONTWRITEBYTECODE": None,  # or each start would compile the bot again
            "LOOPBACK_PORT": self.discord.port,
            "LOOPBACK_AHEAD": self.discord.clock.ahead.total_seconds(),
            **self.environment,
            **environment,
        }
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "tests.loopback.launch", *map(str, args)),
            cwd=self.folder,
            env={name: str(value) for name, value in variables.items() if value is not None},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            limit=1 << 24,
        )

    async def _read(self, stream):
        async for raw in stream:
            line = raw.decode(errors="replace")
            if line.startswith(STALL_PREFIX):
                self.stalls.append(float(line.removeprefix(STALL_PREFIX)))
            else:
                self.lines.append(line)

    async def _end(self, signal_number):
        if self._process is None:
            return None
        with suppress(ProcessLookupError):
            self._process.send_signal(signal_number)
        return await self.wait()
