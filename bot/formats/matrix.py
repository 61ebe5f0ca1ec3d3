"""The 27×27 letter matrix as CSV: a row for each letter, with the chances of the next one."""

import csv
import math
import re
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bot.formats.file import File
from bot.formats.problems import Problem
from bot.formats.saving import writing
from bot.formats.source import Source

ALPHABET = "abcdefghijklmnopqrstuvwxyz."
SIZE = len(ALPHABET)
TOLERANCE = 0.02
"""How far from 1 a row may sum: enough for 27 values rounded to three places."""
MAX_BYTES = 1_000_000

_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")


def read_matrix(path: Path, encoding: str = "utf-8-sig") -> NDArray[np.float64]:
    """The values exactly as they are written."""
    with ExitStack() as cleanup:
        source = Source(File(path, path.name), encoding, MAX_BYTES, cleanup)
        rows = _table(source)
    # Above the numbers there may be a title, a "sep=" line, and the labels of the columns.
    while rows and not any(map(_NUMBER.fullmatch, rows[0])):
        labels = rows.pop(0)[-SIZE:]
        if len(labels) == SIZE and "".join(labels).lower() != ALPHABET:
            raise source.fault(Problem.COLUMN_ORDER)
    values = [_row(source, letter, row) for letter, row in zip(ALPHABET, rows, strict=False)]
    if len(rows) != SIZE:
        raise source.fault(Problem.ROW_COUNT, found=len(rows))
    return np.array(values, dtype=np.float64)


def write_matrix(path: Path, matrix: NDArray[np.float64]) -> None:
    with writing(path) as file:
        file.writelines(",".join(map(repr, row)).encode() + b"\n" for row in matrix.tolist())


def _table(source: Source) -> list[list[str]]:
    """The rows that hold anything, without empty cells at either end."""
    lines = list(source.lines())
    text = "\n".join(lines)
    # Commas may be decimal marks, so they count as separators only if no other is in use.
    delimiter = next((mark for mark in ";\t," if text.count(mark) >= SIZE - 1), " ")
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        raise source.fault(Problem.BAD_QUOTE) from None
    return [cells for row in rows if (cells := _trimmed(row))]


def _trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    filled = [column for column, cell in enumerate(cells) if cell]
    return cells[filled[0] : filled[-1] + 1] if filled else []


def _row(source: Source, letter: str, cells: list[str]) -> list[float]:
    if len(cells) > SIZE and not _NUMBER.fullmatch(cells[0]):
        label, *cells = cells
        if label.lower() != letter:
            raise source.fault(Problem.ROW_ORDER, letter=letter)
    if len(cells) != SIZE:
        raise source.fault(Problem.VALUE_COUNT, letter=letter, found=len(cells))
    values = []
    for column, cell in zip(ALPHABET, cells, strict=True):
        if not _NUMBER.fullmatch(cell):
            raise source.fault(Problem.NOT_A_NUMBER, letter=letter, column=column)
        values.append(float(cell.replace(",", ".")))
        if values[-1] < 0:
            raise source.fault(Problem.NEGATIVE, letter=letter, column=column)
    if not math.isclose(sum(values), 1, abs_tol=TOLERANCE):
        raise source.fault(Problem.BAD_SUM, letter=letter, found=sum(values))
    return values
