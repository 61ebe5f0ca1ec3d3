import re
from pathlib import Path

import pytest

from bot.config import VARIABLES, Config, load
from bot.errors import HostError

EXAMPLE = (Path(__file__).parents[1] / "config.example.toml").read_text("utf-8")


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("config.toml")


def test_a_token_is_enough_and_is_never_shown():
    config = load(None, {"DISCORD_TOKEN": ' "Bot secret"\n', "MARKOV_BOT_PORT": "80"})
    assert config == Config(token="secret")
    assert "secret" not in repr(config)


def test_the_environment_beats_the_file_unless_it_is_blank(file):
    file.write_text('cooldown = 9\ncontact = "the host"\nshard_count = 4')
    environment = {"MARKOV_COOLDOWN": "0", "MARKOV_CONTACT": "", "MARKOV_SHARD_IDS": "0, 3"}
    assert load(None, environment | {"MARKOV_LOG_LEVEL": "DEBUG"}) == Config(
        cooldown=0, contact="the host", shard_count=4, shard_ids=[0, 3], log_level="debug"
    )


def test_the_option_beats_the_variable_which_beats_the_working_folder():
    for number, name in enumerate(["config.toml", "variable.toml", "option.toml"]):
        Path(name).write_text(f"cooldown = {number}")
    environment = {"MARKOV_CONFIG": "variable.toml"}
    assert load(None, environment).cooldown == 1
    assert load(Path("option.toml"), environment).cooldown == 2
    with pytest.raises(HostError, match=r"Cannot read missing\.toml"):
        load(Path("missing.toml"), {})


def test_the_example_has_every_key_with_its_default(file):
    file.write_text(re.sub(r"(?m)^# (?=\w+ = )", "", EXAMPLE), "utf-8")
    assert load(None, {}) == Config(shard_count=2, shard_ids=[0])
    for variable, key in VARIABLES.items():
        assert variable in EXAMPLE
        assert f"# {key} = " in EXAMPLE


def test_a_file_from_windows_is_read(file):
    file.write_bytes(b"\xef\xbb\xbfdatabase = 'C:\\new.db'\r\n\r\ncooldown = '2.5'\r\n")
    assert load(None, {}) == Config(database="C:\\new.db", cooldown=2.5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"cooldwn = 1", "'cooldwn': did you mean cooldown?"),
        (b"DISCORD_TOKEN = 'secret'", "did you mean token?"),
        (b"cooldown = -1", "`cooldown` in config.toml"),
        (b"cooldown = nan", "`cooldown` in config.toml"),
        (b"database = ''", "`database` in config.toml"),
        (b'database = "data\\new.db"', "single quotes"),
        (b"token = secret", "line 1"),
        ("token = 'secret'".encode("utf-16"), "save it as UTF-8"),
        (b"shard_ids = [0]", "`shard_ids`"),
        (b"shard_count = 2\nshard_ids = [2]", "`shard_ids`"),
        (b"shard_count = 2\nshard_ids = [1, 1]", "`shard_ids`"),
    ],
)
def test_a_fault_in_the_file_is_named_without_its_secrets(file, content, cause):
    file.write_bytes(content)
    with pytest.raises(HostError, match=re.escape(cause)) as raised:
        load(None, {})
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("MARKOV_TOKEN", "did you mean DISCORD_TOKEN?"),
        ("MARKOV_MEMORY", "did you mean MARKOV_MEMORY_MB?"),
        ("MARKOV_COOLDOWN", "Bad value for MARKOV_COOLDOWN"),
        ("MARKOV_SHARD_IDS", "Bad value for MARKOV_SHARD_IDS"),
    ],
)
def test_a_fault_in_the_environment_is_named(name, cause):
    with pytest.raises(HostError, match=re.escape(cause)):
        load(None, {name: "soon"})


@pytest.mark.parametrize(("limit", "megabytes"), [("536870912\n", 128), ("1000\n", 16)])
def test_the_default_memory_respects_a_containers_limit(tmp_path, monkeypatch, limit, megabytes):
    (tmp_path / "unlimited").write_text("max\n")
    (tmp_path / "limited").write_text(limit)
    files = [tmp_path / name for name in ("absent", "unlimited", "limited")]
    monkeypatch.setattr("bot.config._MEMORY_LIMITS", files)
    monkeypatch.chdir(tmp_path)
    assert load(None, {}).memory_mb == megabytes
    assert load(None, {"MARKOV_MEMORY_MB": "900"}).memory_mb == 900
