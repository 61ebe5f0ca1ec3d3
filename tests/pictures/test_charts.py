import io
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

from bot.pictures import charts
from bot.pictures.charts import draw_graph, draw_matrix

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def labels(monkeypatch):
    """The text and box of each label in the latest picture, drawn with bundled fonts only."""
    found = []
    png = charts._Sheet.png

    def record(sheet):
        picture = png(sheet)
        found[:] = [(t.get_text(), t.get_window_extent()) for t in sheet.figure.axes[0].texts]
        return picture

    bundled = {"DejaVu Sans": charts._fonts()["DejaVu Sans"]}
    monkeypatch.setattr(charts, "_fonts", lambda: bundled)
    monkeypatch.setattr(charts._Sheet, "png", record)
    return found


def texts(labels):
    return [" ".join(text.split()) for text, _ in labels]


def pixels(png):
    return imread(io.BytesIO(png))


def test_a_graph_shows_each_word_and_probability(labels):
    png = draw_graph(
        "cat", [("the", 0.25), ("(start)", 0.0004)], [("the", 0.995), ("(end)", 0.005)]
    )
    assert texts(labels) == [
        *("cat", "the", "25%", "(start)", "<0.1%", "comes after"),
        *("is followed by", "the", ">99%", "(end)", "0.5%"),
    ]
    assert pixels(png).shape == (700, 1100, 4)
    assert pixels(png)[..., 3].min() == 1


def test_a_word_that_follows_itself_is_a_loop(labels):
    draw_graph("ha", [], [("ha", 0.6), ("です", 0.4)])
    assert texts(labels) == ["ha", "is followed by", "60%", "word 2", "40%"]


def test_a_likelier_edge_is_wider():
    def orange(probability):
        image = pixels(draw_graph("a", [], [("b", probability)]))[:, 700]
        return np.count_nonzero(image[:, 0] > 0.6)

    assert 0 < orange(0.001) < orange(0.2) < orange(1)


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        ("$x^2$", "$x^2$"),
        (r"$\frac{$", r"$\frac{$"),
        ("🔥", "fire"),
        ("👍🏽", "thumbs up sign"),
        ("🇯🇵", "flag JP"),
        ("👩\u200d🚀", "woman, rocket"),
        ("日本語", "your word"),
        ("\u200b", "your word"),
        ("a\nb\x1b", "ab"),
        ("x" + "\u0301" * 50, "x\u0301\u0301"),
    ],
)
def test_any_word_gets_a_meaningful_label(labels, word, shown):
    draw_graph(word, [], [])
    assert texts(labels) == [shown]


def test_a_word_needs_one_font_that_has_all_of_it(labels):
    charts._fonts()["STIXGeneral"] = frozenset([ord("⨳")])
    draw_graph("⨳", [], [("⨳\u0489", 1.0)])
    assert texts(labels) == ["⨳", "is followed by", "word 1", "100%"]


def test_a_crowded_graph_has_room_for_every_label(labels):
    long = "W" * 2000
    draw_graph(long, [(long, 0.0001)] * 5, [("🤣", 0.0001), *[(long + "!", 1)] * 6])
    assert texts(labels)[0].endswith("W…")
    boxes = [box for _, box in labels]
    assert all(0 < box.x0 < box.x1 < 1100 and 0 < box.y0 < box.y1 < 700 for box in boxes)
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


@settings(derandomize=True, database=None, deadline=None, max_examples=15)
@given(st.lists(st.text(min_size=1), min_size=7, max_size=7))
def test_no_text_raises_or_warns(words):
    assert draw_graph(words[0], [], [(word, 0.1) for word in words]).startswith(b"\x89PNG")


def test_a_matrix_row_is_the_letter_that_comes_first():
    brightness = pixels(draw_matrix(["a", "."], np.array([[0.0, 1.0], [0.5, 0.5]]))).sum(axis=2)
    top, bottom, left, right = 230, 530, 300, 750
    assert brightness[top, left] < brightness[bottom, left] < brightness[top, right]


def test_a_matrix_spells_out_letters_that_no_font_has(labels):
    draw_matrix(["я", "か", "日", "\u0301", "."], np.zeros((5, 5)))
    assert texts(labels)[:10:2] == ["я", "ka", "65e5", "◌\u0301", "␣"]


def test_threads_draw_the_same_pictures():
    def draw(word):
        return draw_graph(word, [("a", 0.5)], [("b", 1.0)])

    words = ["one", "two", "three"]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(draw, words)) == [draw(word) for word in words]
