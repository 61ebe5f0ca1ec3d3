import numpy as np
import pytest

from bot.errors import UserError
from bot.formats.matrix import ALPHABET, read_matrix, write_matrix

MATRIX = np.random.default_rng(1).dirichlet(np.ones(27), 27)
ROWS = [",".join(map(repr, row)) for row in MATRIX.tolist()]
CLEAN = "\n".join(ROWS)
LABELLED = [f"{letter},{row}" for letter, row in zip(ALPHABET, ROWS, strict=True)]
FORMS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
    "european": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "trailing": CLEAN.replace("\n", ",\n,,,\n"),
    "labels": "\n".join(["Letters", "," + ",".join(ALPHABET.upper()), *LABELLED]),
}


def test_round_trip(tmp_path):
    write_matrix(tmp_path / "matrix.csv", MATRIX)
    assert np.array_equal(read_matrix(tmp_path / "matrix.csv"), MATRIX)


@pytest.mark.parametrize("form", FORMS)
def test_forms(save, form):
    assert np.array_equal(read_matrix(save(FORMS[form])), MATRIX)


def test_values_are_not_renormalised(save):
    assert read_matrix(save(("0.037," * 27 + "\n") * 27))[3, 4] == 0.037


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1" + ",0" * 25, "it should have 27 values, but has 26"),
        ("1,nan" + ",0" * 25, 'the value for "b" is not a number'),
        ("2,-1" + ",0" * 25, 'the value for "b" is negative'),
        ("0.5" + ",0" * 26, "it should sum to about 1, but sums to 0.5"),
        (LABELLED[5], "the rows must be a to z"),
    ],
)
def test_a_bad_row_is_named(save, row, cause):
    with pytest.raises(UserError, match=f'row "c": {cause}'):
        read_matrix(save("\n".join([*ROWS[:2], row, *ROWS[3:]])))


def test_wrong_shape_or_order(save):
    with pytest.raises(UserError, match=r"27 rows.* has 26"):
        read_matrix(save("\n".join(ROWS[:-1])))
    with pytest.raises(UserError, match="columns must be"):
        read_matrix(save(",".join(reversed(ALPHABET)) + "\n" + CLEAN))
