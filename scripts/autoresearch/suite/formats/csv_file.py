"""The rows of a table saved from a spreadsheet, whatever its separator and whatever stands above its header."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text
from autoresearch.suite import MAX_FILE_BYTES
from autoresearch.suite.cases import TEXT_KEYS
from autoresearch.suite.criteria import PHRASES

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30
OTHER_NAMES = {
    "입력": "text",
    "프롬프트": "prompt",
    "질문": "question",
    "기준": "criteria",
    "expected": "expected_output",
}
KNOWN = {"id", "files", *TEXT_KEYS, *PHRASES}


class Columns(NamedTuple):
    separator: str
    line: int
    names: list[str]

    @property
    def fit(self) -> tuple[int, int]:
        return len(KNOWN.intersection(self.names)), len(self.names)


def read_rows(path: Path, most: int) -> dict[int, dict[str, str]]:
    """The filled cells of each row, by the line on which the row starts."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    text = read_text(path, MAX_FILE_BYTES)
    headers = [header for separator in SEPARATORS for header in _headers(path, text, separator)]
    if not headers:
        raise AutoresearchError(f"{path} has no column of inputs. Put a header above them that says text or prompt.")
    best = max(headers, key=lambda header: header.fit)
    # A header of one column fits every separator. The right one is that which splits no row.
    for other in headers:
        if other.fit == best.fit and other.line == best.line:
            with suppress(AutoresearchError):
                return dict(islice(_records(path, text, other), most))
    return dict(islice(_records(path, text, best), most))


def _headers(path: Path, text: str, separator: str) -> Iterator[Columns]:
    for line, cells in islice(_rows(path, text, separator, strict=False), HEADER_WITHIN):
        names = ["_".join(unicodedata.normalize("NFC", cell).casefold().replace("-", " ").split()) for cell in cells]
        names = [OTHER_NAMES.get(name, name) for name in names]
        if not set(names).isdisjoint(TEXT_KEYS):
            yield Columns(separator, line, names)


def _records(path: Path, text: str, header: Columns) -> Iterator[tuple[int, dict[str, str]]]:
    if twice := [name for name in sorted(KNOWN) if header.names.count(name) > 1]:
        raise AutoresearchError(f"{path}, line {header.line}: two columns are called '{twice[0]}'. Rename one.")
    for line, cells in _rows(path, text, header.separator, strict=True):
        if line <= header.line:
            continue
        if any(cell.strip() for cell in cells[len(header.names) :]):
            raise AutoresearchError(
                f"{path}, line {line}: the row has more cells than the header. "
                f"Put double quotes around text that has {header.separator!r} in it."
            )
        yield line, {name: cell for name, cell in zip(header.names, cells, strict=False) if cell.strip()}


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise AutoresearchError(
            f'{path}, line {line}: not valid CSV ({error}). Close the quotes, and write a quote inside them as "".'
        ) from None
