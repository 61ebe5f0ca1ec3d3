import math
from pathlib import Path

import pytest

CHAT = Path(__file__).parents[2] / "examples" / "chat.txt"
ALPHABET = "abcdefghijklmnopqrstuvwxyz."
PNG = b"\x89PNG"


@pytest.fixture
def matrix(write):
    """Each letter leads to the next three times in four, and otherwise to the one after that."""
    chances = {1: 0.75, 2: 0.25}
    rows = ([chances.get((to - at) % 27, 0) for to in range(27)] for at in range(27))
    return write("matrix.csv", *(",".join(map(str, row)) for row in rows))


@pytest.fixture
def story(write):
    return write("story.txt", "A cat saw a dog.", "A cat, a well-fed cat, ran home!")


def test_the_sample_chat_gives_varied_original_greetings_and_stores_nothing(run, tmp_path):
    said = run("say", "-i", CHAT, "-s", "hello", "--count", 20, "--json", "--random-seed", 1)
    assert len({record["text"] for record in said.records}) == 20
    for record in said.records:
        assert record == {"seed": "hello", "text": record["text"], "original": True}
        assert record["text"].startswith("hello")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", [["say"], ["say", "--classic"], ["letters"]])
def test_a_random_seed_repeats_the_output(run, command):
    first, again, other = (run(*command, "-i", CHAT, "--random-seed", n).out for n in (1, 1, 2))
    assert first == again != other


def test_say_keeps_to_position_and_length(run):
    options = ("-s", "TEA", "--position", "end", "-n", 8, "--order", 1, "--count", 10)
    lines = run("say", "-i", CHAT, *options, "--random-seed", 1).lines
    assert len(lines) == 10
    assert all(line.endswith("tea") and len(line.split()) <= 8 for line in lines)


def test_say_fails_only_if_no_seed_is_known(run):
    mixed = run("say", "-i", CHAT, "-s", "gardn", "-s", "hello", "--count", 2, "--json")
    assert mixed.records[:2] == [{"seed": "gardn", "text": None, "original": False}] * 2
    assert [record["seed"] for record in mixed.records[2:]] == ["hello"] * 2
    assert "garden" in mixed.err
    assert not run("say", "-i", CHAT, "-s", "zxqv", code=1).out


def test_say_tells_of_a_shortened_seed_and_of_copies(run, write):
    said = run("say", "-i", write("one.txt", "we love cake"), "-s", "we love zxqv")
    assert said.lines == ["we love cake"]
    assert "using 'we love'" in said.err
    assert "little to mix" in said.err


def test_a_stored_guild_answers_for_one_author_and_no_other_guild(run, write):
    lines = [{"author_id": 5, "text": "we love cake"}, {"author_id": 6, "text": "they love rain"}]
    run("import", write("chat.jsonl", *lines), "--guild", 1)
    assert set(run("say", "--guild", 1, "--count", 9).lines) <= {"we love rain", "they love cake"}
    assert run("say", "--guild", 1, "--user", 6).lines == ["they love rain"]
    assert run("graph", "love", "--guild", 1, "--json").records == [
        {"word": "love", "next": {"cake": 0.5, "rain": 0.5}}
    ]
    assert run("say", "--guild", 1, "--classic", "-s", "we", "-n", 2).lines == ["We love"]
    assert len(run("letters", "--guild", 1, "--length", 9).lines[0]) == 9
    assert run("score", "we love rain", "--guild", 1, "--json").records[0]["words"]
    assert "Nothing is stored for guild 2" in run("say", "--guild", 2, code=1).err


def test_the_classic_model_is_one_lower_case_stream(run, story):
    assert run("graph", "A", "-i", story, "--classic", "--json").records == [
        {"word": "a", "next": {"cat": 0.5, "dog": 0.25, "well-fed": 0.25}}
    ]
    assert run("say", "-i", story, "--classic", "-s", "dog", "-n", 2).lines == ["Dog a"]
    assert run("say", "-i", story, "--classic", "-s", "ran").lines == ["Ran home"]


def test_letters_have_the_exact_length_and_start(run, matrix):
    (text,) = run("letters", "-i", CHAT, "-s", "hel", "--length", 77, "--order", 5).lines
    assert (len(text), text[:3]) == (77, "hel")
    (text,) = run("letters", "--matrix", matrix, "-s", "Hi x", "--length", 60).lines
    assert (len(text), text[:4]) == (60, "hi.x")
    states = [ALPHABET.index(letter) for letter in text[3:]]
    assert {(states[n + 1] - states[n]) % 27 for n in range(len(states) - 1)} <= {1, 2}


def test_a_saved_matrix_can_be_read(run, write):
    run("letters", "-i", write("words.txt", "ab ab ab ac"), "--save-matrix", "saved.csv")
    assert run("graph", "a", "--matrix", "saved.csv", "--json").records == [
        {"word": "a", "next": {"b": 0.75, "c": 0.25}}
    ]


def test_a_matrix_scores_the_plain_sum_of_logs(run, matrix):
    possible, impossible = run("score", "abd", "ba", "--matrix", matrix, "--json").records
    total = math.log(0.75) + math.log(0.25)
    assert possible["letters"] == pytest.approx({"log_probability": total, "per_step": total / 2})
    assert impossible == {
        "text": "ba",
        "letters": {"log_probability": None, "per_step": None},
        "words": None,
    }
    assert "letters -inf" in run("score", "ba", "--matrix", matrix).out
    assert "'猫'" in run("score", "猫", "--matrix", matrix, code=1).err


def test_learned_scores_are_finite_and_prefer_the_usual(run):
    usual, odd = run("score", "I love the garden", "zxqv the I qq", "-i", CHAT, "--json").records
    for model in ("letters", "words"):
        assert 0 > usual[model]["per_step"] > odd[model]["per_step"]


def test_graph_draws_a_word_and_the_matrix(run, story, matrix):
    assert run("graph", "saw", "-i", story, "-o", "word.png").lines == ["saw → a\t100.00%"]
    rows = run("graph", "--matrix", matrix, "-o", "matrix.png", "--json").records
    assert [row["word"] for row in rows] == list(ALPHABET)
    assert rows[-1]["next"] == {"a": 0.75, "b": 0.25}
    assert Path("word.png").read_bytes()[:4] == Path("matrix.png").read_bytes()[:4] == PNG


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        ("say", 2, "exactly one of"),
        ("say -i story.txt --guild 1", 2, "exactly one of"),
        ("say --guild general", 2, "not an id"),
        ("say -i story.txt --order 5", 2, "--order"),
        ("say -i story.txt --classic --order 2", 2, "--classic takes no"),
        ("letters --matrix matrix.csv --order 2", 2, "order 1"),
        ("graph --classic -i story.txt", 2, "give a WORD"),
        ("say -i missing.txt", 1, "missing.txt: it cannot be read"),
        ("say -i story.txt --encoding klingon", 1, "no encoding called klingon"),
        ("say --guild 1", 1, "no database"),
        ("letters --matrix story.txt", 1, "27 rows"),
        ("graph zxqv -i story.txt", 1, "unknown"),
        ("graph cat --matrix matrix.csv", 1, "one letter"),
        ("graph cat -i story.txt -o missing/cat.png", 1, "missing/cat.png"),
        ("say --guild 1 --config missing.toml", 78, "missing.toml"),
        ("--config missing.toml stats", 78, "missing.toml"),
    ],
)
@pytest.mark.usefixtures("story", "matrix")
def test_a_mistake_is_named_on_standard_error(run, args, code, cause):
    result = run(*args.split(), code=code)
    assert cause in result.err
    assert not result.out
