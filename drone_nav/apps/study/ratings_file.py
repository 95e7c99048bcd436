"""Reading ratings from a CSV file, as survey tools and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from drone_nav.apps.study.ratings import Rating
from drone_nav.errors import InputError
from drone_nav.io.spreadsheet import unescape_cell
from drone_nav.io.text_files import read_text

KEY_COLUMNS = ("rater", "episode", "system", "statement")
REQUIRED_COLUMNS = (*KEY_COLUMNS, "score")
MAX_RATINGS_MB = 256
MAX_HEADER_LINE = 30
MAX_SYSTEMS = MAX_STATEMENTS = 50

MISSING_VALUES = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"))
NO_VALUES = MISSING_VALUES | {
    *("no", "n", "false", "f", "0", "0.0", "0,0", "ok", "okay", "fine", "-", "\u2013", "\u2014"),
    *("unflagged", "not flagged", "falsch", "nein", "faux", "non", "falso", "onwaar", "nee"),
}
YES_VALUES = frozenset(
    (
        *("yes", "y", "true", "t", "1", "1.0", "1,0", "x", "\u2713", "\u2714", "flag", "flagged"),
        *("wahr", "ja", "vrai", "oui", "verdadero", "verdadeiro", "vero", "si", "sí", "sì", "waar"),
    )
)
"""Both sets include the booleans that localised spreadsheets write."""

_SCORE = re.compile(r"[1-5]([.,]0+)?([eE]\+?0+)?")
_FLAG_COLUMN = re.compile(r"(is[ _-]?)?flag(s|ged)?\??( ?\(.*\))?")


class _Header(NamedTuple):
    line_number: int
    delimiter: str
    columns: list[str]


@lru_cache(maxsize=2**16)
def normalize_id(text: str) -> str:
    """Return `text` without differences of case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _check_columns(columns: list[str], source: str) -> None:
    flag_columns = [name for name in columns if _FLAG_COLUMN.fullmatch(name)]
    for name in (*REQUIRED_COLUMNS, *flag_columns):
        if columns.count(name) > 1:
            raise InputError(f"{source}: two columns are called {name!r}")
    for name in columns:
        if "flag" in name and not flag_columns:
            raise InputError(
                f"{source}, column {name!r}: call it 'flag' if it holds the raters' flags; "
                "otherwise remove it"
            )


def _find_header(path: Path, lines: list[str]) -> _Header:
    best_match: set[str] = set()
    for line_number, line in enumerate(lines[:MAX_HEADER_LINE], 1):
        for delimiter in ",;\t|":
            columns = [normalize_id(cell.strip().strip('"')) for cell in line.split(delimiter)]
            best_match = max(best_match, set(REQUIRED_COLUMNS) & set(columns), key=len)
            if len(best_match) == len(REQUIRED_COLUMNS):
                _check_columns(columns, f"{path}, line {line_number}")
                return _Header(line_number, delimiter, columns)
    raise InputError(
        f"{path}: found no header with the columns {', '.join(REQUIRED_COLUMNS)}; it lacks "
        f"{', '.join(name for name in REQUIRED_COLUMNS if name not in best_match)}"
    )


def _read_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each data row's line number and its cells by column, skipping repeated headers."""
    lines = list(io.StringIO(read_text(path, MAX_RATINGS_MB)))
    header_line, delimiter, columns = _find_header(path, lines)
    reader = csv.reader(
        lines[header_line:], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        for cells in reader:
            line_number = header_line + reader.line_num
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise InputError(f"{path}, line {line_number}: has more cells than the header")
            row = {
                name: unescape_cell(cell).strip()
                for name, cell in zip(columns, cells, strict=False)
            }
            if any(normalize_id(row.get(name, "")) != name for name in ("score", "system")):
                yield line_number, row
    except csv.Error as error:
        line_number = header_line + reader.line_num
        raise InputError(f"{path}, line {line_number}: not valid CSV: {error}") from None


def _parse_flag(row: Mapping[str, str], flag_keys: Collection[str], source: str) -> str:
    """Return the text of the flag in `row`, or "" if it has none.

    Other text than yes, no or one of `flag_keys` is accepted only beside a column that says yes.
    """
    cells = {name: cell for name, cell in row.items() if cell and _FLAG_COLUMN.fullmatch(name)}
    values = {name: normalize_id(cell).rstrip(".!") or cell for name, cell in cells.items()}
    is_flagged = any(value in YES_VALUES or value in flag_keys for value in values.values())
    for name, value in values.items():
        field = f"{source}, field {name} = {cells[name][:40]!r}"
        if not is_flagged and value not in NO_VALUES:
            raise InputError(
                f"{field}: not clearly yes or no; write yes, no or one of the study's flags "
                f"({', '.join(flag_keys)}), which --config sets"
            )
        if is_flagged and value in NO_VALUES - MISSING_VALUES and value not in flag_keys:
            raise InputError(f"{field}: contradicts the other flag column")
    reasons = (cells[name] for name, value in values.items() if value not in MISSING_VALUES)
    return next(reasons, "yes") if is_flagged else ""


def read_ratings(path: Path, flag_keys: Collection[str]) -> list[Rating]:
    """Return the ratings in the CSV file `path`, skipping rows without a score.

    Ids that are equal after `normalize_id` get their first spelling. `flag_keys` are the values
    that mark a flag, besides those that mean yes.
    """
    ratings, first_lines = [], dict[tuple[str, ...], int]()
    spellings: dict[str, dict[str, str]] = {name: {} for name in KEY_COLUMNS}
    flag_keys = [normalize_id(key) for key in flag_keys]
    for line_number, row in _read_rows(path):
        if normalize_id(score := row.get("score", "")) in MISSING_VALUES:
            continue
        source = f"{path}, line {line_number}"
        if not _SCORE.fullmatch(score):
            raise InputError(
                f"{source}, field score = {score[:40]!r}: expected a whole number from 1 to 5"
            )
        if empty_column := next((name for name in KEY_COLUMNS if not row.get(name)), None):
            raise InputError(f"{source}, field {empty_column}: empty")
        rater, episode, system, statement = key = tuple(
            spellings[name].setdefault(normalize_id(row[name]), row[name]) for name in KEY_COLUMNS
        )
        if len(spellings["system"]) > MAX_SYSTEMS or len(spellings["statement"]) > MAX_STATEMENTS:
            raise InputError(
                f"{source}: over the limit of {MAX_SYSTEMS} systems and {MAX_STATEMENTS} statements"
            )
        if (first_line := first_lines.setdefault(key, line_number)) != line_number:
            raise InputError(
                f"{source}: {rater!r} has already rated this flight and statement, "
                f"on line {first_line}"
            )
        flag = _parse_flag(row, flag_keys, source)
        texts = (flag, row.get("comment", row.get("comments", "")), row.get("instruction", ""))
        ratings.append(Rating(rater, episode, system, statement, int(score[0]), *texts))
    return ratings
