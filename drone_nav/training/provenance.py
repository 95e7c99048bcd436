"""What a model's header says about its training. It names no directory of the user's."""

import json
import shlex
from pathlib import PureWindowsPath
from typing import Any

from drone_nav.errors import InputError
from drone_nav.io.yaml_files import parse_yaml
from drone_nav.policies.config import LanguageConfig

PATH_SETTINGS = frozenset({"episodes", "recordings", "start_from", "vehicle", "encoder"})
DEFAULT_ENCODER = LanguageConfig().encoder


def _strip_directories(path: str) -> str:
    """Return the last component of a POSIX or Windows `path`. URLs are no paths."""
    is_path = path != DEFAULT_ENCODER and not path.startswith("airsim://")
    return PureWindowsPath(path).name if is_path else path


def redact_settings(value: Any, key: str = "") -> Any:
    """Return the nested settings `value` of `key`, with each path's directories removed."""
    if isinstance(value, dict):
        return {name: redact_settings(item, name) for name, item in value.items()}
    return _strip_directories(value) if key in PATH_SETTINGS and isinstance(value, str) else value


def _redact_argument(argument: str) -> str:
    key, separator, text = argument.partition("=")
    if not separator or not key.replace(".", "_").isidentifier():
        return _strip_directories(argument)
    try:
        value = parse_yaml(text, key)
    except InputError:  # a file name that contains "="
        return _strip_directories(argument)
    redacted = redact_settings(value, key.rpartition(".")[2])
    return argument if redacted == value else f"{key}={json.dumps(redacted)}"


def redact_command(command: str) -> str:
    """Return a `drone-nav train CONFIG ...` command with each path's directories removed."""
    words = shlex.split(command)
    return shlex.join([*words[:3], *map(_redact_argument, words[3:])])
