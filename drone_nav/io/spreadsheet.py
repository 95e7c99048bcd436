"""CSV for spreadsheets, in which users' text is never evaluated as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA_START = re.compile(r"'*\s*[=+\-@\t\r]")


def _escape_cell(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def unescape_cell(cell: str) -> str:
    """Remove the apostrophe that `format_csv` puts before a formula."""
    return cell.removeprefix("'") if _FORMULA_START.match(cell) else cell


def format_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return CSV text with a byte-order mark, which Excel needs to detect UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_escape_cell, row) for row in (header, *rows))
    return "\ufeff" + text.getvalue()
