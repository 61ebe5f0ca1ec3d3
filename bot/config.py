"""The host's settings: defaults, then config.toml, then the environment."""

import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from bot.errors import HostError

Seconds = Annotated[float, Meta(ge=0, le=86_400)]


_MEMORY_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def _usual_memory_mb() -> int:
    """1024, or a quarter of the machine's or the container's memory if that is less."""
    quarters = [1024]
    with suppress(AttributeError):  # on Windows
        quarters.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 22)
    for path in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            quarters.append(int(path.read_text()) >> 22)
    return max(min(quarters), 16)


class Config(msgspec.Struct, frozen=True):
    """config.example.toml explains each key."""

    token: str = ""
    database: Annotated[str, Meta(min_length=1)] = "data/markov.db"
    database_key: str = ""
    memory_mb: Annotated[int, Meta(ge=16)] = msgspec.field(default_factory=_usual_memory_mb)
    cooldown: Seconds = 2
    reply_cooldown: Seconds = 30
    contact: str = ""
    shard_count: Annotated[int, Meta(ge=1)] | None = None
    shard_ids: list[Annotated[int, Meta(ge=0)]] | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    def __repr__(self) -> str:
        return "Config(...)"  # it holds secrets

    @property
    def path(self) -> Path:
        return Path(self.database).expanduser()

    @property
    def heartbeat(self) -> Path:
        """A file that the bot touches while it is connected."""
        return Path(f"{self.path}.alive")


_PREFIX = re.compile("^(markov|discord)_")
_TYPES = {field.name: field.type for field in msgspec.structs.fields(Config)}
VARIABLES = {f"MARKOV_{key.upper()}": key for key in _TYPES if key != "token"} | {
    "DISCORD_TOKEN": "token"
}


def load(path: Path | None, environment: Mapping[str, str]) -> Config:
    named = path or environment.get("MARKOV_CONFIG")
    path = Path(named or "config.toml")
    values = {}
    if named or path.exists():
        for key, value in _read(path).items():
            if key not in _TYPES:
                raise _unknown(f"{path} has an unknown key", key, list(_TYPES))
            values[key] = _checked(key, value, f"`{key}` in {path}")
    for name, text in environment.items():
        if name in VARIABLES and text.strip():
            values[VARIABLES[name]] = _checked(VARIABLES[name], text, name)
        # MARKOV_BOT_* is left alone: Kubernetes makes up such names for a service of ours.
        elif re.match("MARKOV_(?!BOT_|CONFIG$)", name) and name not in VARIABLES:
            raise _unknown("The environment has an unknown variable", name, list(VARIABLES))
    config = Config(**values)
    ids = config.shard_ids
    if ids is not None and not (
        0 < len(ids) == len(set(ids)) and max(ids) < (config.shard_count or 0)
    ):
        raise HostError("`shard_ids` must name one or more different shards below `shard_count`.")
    return config


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise HostError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise HostError(f"{path} is in another encoding: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise HostError(
            f"{path} is not valid TOML: {error}. Write each line as key = 'text' or key = 5, with"
            " plain quotes and spaces."
        ) from None


def _checked(key: str, value: Any, where: str) -> Any:
    if isinstance(value, str) and key != "database_key":
        value = value.strip()
        if key == "database" and not value.isprintable():  # TOML finds a line feed in "C:\new"
            raise HostError(f"Bad value for {where}: put a path with backslashes in single quotes.")
        if key == "token":
            value = value.strip("\"'").removeprefix("Bot ")  # as it is often pasted
        elif key == "shard_ids":
            value = value.strip("[]").replace(",", " ").split()
        elif key == "log_level":
            value = value.lower()
    try:
        return msgspec.convert(value, _TYPES[key], strict=False)
    except msgspec.ValidationError as error:
        raise HostError(f"Bad value for {where}: {error}. See config.example.toml.") from None


def _unknown(problem: str, name: str, known: list[str]) -> HostError:
    # Compared without their prefixes, MARKOV_TOKEN is close to DISCORD_TOKEN and to nothing else.
    bare = {_PREFIX.sub("", it.lower()): it for it in known}
    close = [bare[it] for it in get_close_matches(_PREFIX.sub("", name.lower()), bare, n=1)]
    return HostError(f"{problem}, {name!r}" + (f": did you mean {close[0]}?" if close else "."))
