"""Tables of plain text, as Markdown or LaTeX. No cell's text becomes markup."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$&]|<(?! )|(?<![^\W_])_|_(?![^\W_])")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # `\\` would take them as arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    has_paragraphs: bool = False
    """Whether the last column has long text, which LaTeX must wrap."""


def _flatten_text(value: object) -> str:
    """Replace line breaks and other control characters with spaces."""
    return "".join(character if character.isprintable() else " " for character in str(value))


def escape_markdown(value: object) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _flatten_text(value))


def escape_latex(value: object) -> str:
    return _flatten_text(value).translate(_LATEX_ESCAPES)


def format_p_value(p_value: float | None) -> str:
    return "" if p_value is None else "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def format_markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Yield lines that also align in a terminal, and then a blank one."""
    titles, *body = [list(map(escape_markdown, row)) for row in (header, *rows)]
    widths = [min(max(3, *map(len, column)), 40) for column in zip(titles, *body, strict=True)]
    for cells in (titles, ["-" * width for width in widths], *body):
        yield f"| {' | '.join(map(str.ljust, cells, widths, strict=True))} |"
    yield ""


def format_latex_table(table: Table) -> Iterator[str]:
    """Yield the lines of a `longtable` with `booktabs` rules, and then a blank one."""
    columns = "l" * (len(table.header) - 1) + (r"p{0.4\linewidth}" if table.has_paragraphs else "l")
    header, *rows = (
        " & ".join(map(escape_latex, row)) + r" \\" for row in (table.header, *table.rows)
    )
    yield rf"\begin{{longtable}}{{{columns}}}"
    yield rf"\caption{{{escape_latex(table.title)}}} \\"
    yield from (r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{longtable}", "")
