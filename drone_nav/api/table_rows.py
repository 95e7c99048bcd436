"""A user's own rows of the results table."""

import re
from pathlib import Path
from typing import NamedTuple

from drone_nav.api.policies import resolve_policy
from drone_nav.errors import InputError
from drone_nav.io.atomic import write_lines
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.text_files import read_text
from drone_nav.task.protocols import Policy
from drone_nav.training.config import load_config

OWN_ROWS_DIRECTORY, HASH_FILE = "own", "source.sha256"

type RowSource = Policy | str | Path
"""A policy object, `package.module:Class`, a model's directory or a training config's YAML file."""


class OwnRow(NamedTuple):
    content_hash: str
    policy: Policy | str = "learned"
    model: Path | None = None
    config: Path | None = None
    """If it is set, the row's model is trained from it."""


def resolve_own_row(name: str, source: RowSource, reserved_names: tuple[str, ...]) -> OwnRow:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,49}", name) or name in reserved_names:
        raise InputError(
            f"row {name!r}: expected a new name of up to 50 lower-case letters, digits, - and _"
        )
    if isinstance(source, str | Path):
        if (path := Path(source)).is_dir():
            return OwnRow(resolve_policy("learned", path).compute_hash(), model=path)
        if path.suffix.lower() in (".yaml", ".yml"):
            return OwnRow(compute_content_hash(load_config(path)), config=path)
        if isinstance(source, Path) or ":" not in source:
            raise InputError(
                f"row {name} = {str(source)!r}: expected a model's directory, a training config "
                "in YAML, or package.module:Class"
            )
    return OwnRow(resolve_policy(source).compute_hash(), policy=source)


def reserve_own_row(directory: Path, row: OwnRow) -> None:
    """Raise `InputError` if `directory` holds the work of a row with other content."""
    if not (path := directory / HASH_FILE).exists():
        write_lines(path, [row.content_hash])
    if read_text(path, 1).strip() != row.content_hash:
        raise InputError(
            f"row {directory.name!r} has changed since its results in {directory} were begun; "
            "choose another name, or remove that directory"
        )
