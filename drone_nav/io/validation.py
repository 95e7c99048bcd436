"""Validation of parsed input, with errors that name the file, line, field and value."""

import re
import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from drone_nav.errors import InputError, find_closest_match

type Location = tuple[str | int, ...]
"""The keys and indices from a document's root to one field."""
DECIMAL_ADVICE = "write decimals with a point, not a comma"


class FieldError(ValueError):
    """Raised by a validator for the field at `location`, relative to the validated object."""

    def __init__(self, location: Location, value: object, message: str) -> None:
        super().__init__(message)
        self.location, self.value = location, value


class Settings(BaseModel):
    """An immutable group of settings. Unknown keys are errors; `Literal` values ignore case."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        normalised = {}
        for key, value in data.items():
            if key not in cls.model_fields:
                suggestion = find_closest_match(str(key), cls.model_fields)
                raise FieldError((key,), key, f"unknown setting; did you mean {suggestion!r}?")
            annotation = cls.model_fields[key].annotation
            if isinstance(value, bool) and annotation is not bool:
                raise FieldError((key,), value, "this setting is not a boolean")
            if isinstance(value, str) and get_origin(annotation) is Literal:
                choices = {str(choice).casefold(): choice for choice in get_args(annotation)}
                normalised[key] = choices.get(value.casefold(), value)
        return data | normalised

    def replace(self, **changes: object) -> Self:
        """Return a validated copy with `changes` applied."""
        return self.model_validate(dict(self) | changes)


def create_line_locator(path: Path, text: str) -> Callable[[Location], str]:
    """Return a function that maps a field's location to "PATH, line N".

    `text` is the content of `path`, and must be valid YAML or JSON.
    """

    def locate_field(location: Location) -> str:
        try:
            node = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
        except yaml.YAMLError, RecursionError:  # JSON allows more characters and deeper nesting
            return str(path)
        line_index = 0
        for key in location:
            if isinstance(node, yaml.MappingNode):
                matches = [pair for pair in node.value if pair[0].value == key]
            elif isinstance(node, yaml.SequenceNode):
                matches = [(item, item) for index, item in enumerate(node.value) if index == key]
            else:
                break
            if not matches:
                break
            line_index, node = matches[-1][0].start_mark.line, matches[-1][1]
        return f"{path}, line {line_index + 1}"

    return locate_field


def validate_input[M: BaseModel](
    schema: type[M], data: object, source: str | Callable[[Location], str], context: object = None
) -> M:
    """Validate `data` against `schema`, and raise `InputError` for the first invalid field.

    `source` names the origin of `data`, or maps a field's location to its origin. `context` is
    passed to the schema's validators.
    """
    try:
        return schema.model_validate(data, context=context)
    except ValidationError as errors:
        error = errors.errors()[0]
    location, value, message = error["loc"], error["input"], error["msg"]
    if cause := error.get("ctx", {}).get("error"):
        message = str(cause)
        if isinstance(cause, FieldError):
            location, value = location + cause.location, cause.value
    elif error["type"].startswith("float") and re.fullmatch(r"'-?\d+,\d+'", reprlib.repr(value)):
        message = DECIMAL_ADVICE
    field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in location)
    prefix = source if isinstance(source, str) else source(location)
    prefix += f", field {field.lstrip('.')}" if field else ""
    if error["type"] == "missing":
        raise InputError(f"{prefix}: missing")
    raise InputError(f"{prefix} = {reprlib.repr(value)}: {message[0].lower()}{message[1:]}")
