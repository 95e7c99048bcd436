"""Plan files: the JSON that `drone-nav plan --json` prints."""

from pathlib import Path

from drone_nav.io.text_files import parse_json, read_text
from drone_nav.io.validation import create_line_locator, validate_input
from drone_nav.task.plan import Plan

MAX_PLAN_MB = 1


def read_plan(path: str | Path) -> Plan:
    """Return the plan in a JSON file. Raises `InputError`."""
    path = Path(path)
    text = read_text(path, MAX_PLAN_MB)
    return validate_input(Plan, parse_json(text, path), create_line_locator(path, text))
