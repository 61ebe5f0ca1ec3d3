"""`reply`, and the reply links in files."""

import io
import json
from pathlib import Path

import pytest

CHAT = [{"text": "we love pizza at home"}, {"text": "they bake pizza in town"}]


def linked():
    """Somebody else always speaks in between."""
    for n in range(3):
        first = 10 * n + 1
        yield {"id": first, "author_id": 1, "text": "thanks"}
        yield {"id": first + 1, "author_id": n + 2, "text": "lunch"}
        yield {"id": first + 2, "author_id": n + 5, "text": "np", "reply_to": str(first)}


def in_turn():
    for n in range(3):
        yield {"author_id": 1, "text": "thanks"}
        yield {"author_id": n + 2, "text": "np"}


def test_each_prompt_gets_a_line(run, write):
    chat = write("chat.jsonl", *CHAT, *linked())
    thanks, pizza = run("reply", "thanks", "what about pizza?", "-i", chat).lines
    assert thanks == "np"
    assert pizza in ("we love pizza in town", "they bake pizza at home")


def test_prompts_come_from_standard_input(run, write, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("thanks\r\n\n猫\n".encode())))
    records = run("reply", "-i", write("chat.jsonl", *CHAT, *linked()), "--json").records
    assert records[0] == {"prompt": "thanks", "text": "np"}
    assert [it["prompt"] for it in records if it["text"]] == ["thanks", "", "猫"]


def test_a_random_seed_repeats_the_replies(run, write, chatter):
    arguments = "reply", *chatter[:5], "-i", write("chat.txt", *chatter), "--random-seed"
    assert run(*arguments, 1).lines == run(*arguments, 1).lines != run(*arguments, 2).lines


def test_a_prompt_with_no_answer_keeps_its_line(run, write):
    chat = write("chat.txt", "hello")
    assert run("reply", "hello", "hi", "-i", chat).lines == ["", "hello"]
    assert run("reply", "hello", "-i", chat, "--json", code=1).records[0]["text"] is None


@pytest.mark.parametrize("exchanges", [linked, in_turn])
def test_exchanges_survive_an_export(run, write, exchanges):
    run("import", write("chat.jsonl", *CHAT, *exchanges()), "--guild", 1)
    run("export", "-o", "saved.jsonl", "--guild", 1)
    assert run("reply", "thanks", "--guild", 1).lines == ["np"]
    assert run("reply", "thanks", "-i", "saved.jsonl").lines == ["np"]


def test_importing_again_adds_links_and_changes_nothing_else(run, write):
    bare = [{key: it[key] for key in it.keys() - {"reply_to"}} for it in linked()]
    run("import", write("chat.jsonl", *bare), "--guild", 1)
    changed = [it | {"text": "quokka", "author_id": 99} for it in linked()]
    run("import", write("other.jsonl", *changed), "--guild", 1)
    assert run("reply", "thanks", "--guild", 1).lines == ["lunch"]
    run("import", write("chat.jsonl", *changed), "--guild", 1)
    assert run("reply", "thanks", "--guild", 1).lines == ["np"]
    run("export", "-o", "saved.jsonl", "--guild", 1)
    saved = map(json.loads, Path("saved.jsonl").read_text().splitlines()[1:])
    assert [it["text"] for it in saved] == [it["text"] for it in bare]
