"""The base classes of the objects in users' JSON files."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from drone_nav.errors import find_closest_match
from drone_nav.io.validation import FieldError

MAX_UNKNOWN_KEYS = 100

Number = Annotated[float, Field(strict=True)]
Id = Annotated[str, Field(min_length=1, max_length=200, coerce_numbers_to_str=True)]
Index = Annotated[int, Field(strict=True, ge=0)]


class Record(BaseModel):
    """Ignores an unknown key unless it resembles a field. `null` selects a field's default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    allows_unknown_keys: ClassVar[bool] = True

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = cls.__pydantic_fields__
        if unknown_keys := [key for key in given if key not in fields]:
            cls._check_unknown_keys(unknown_keys, given)
        for key, value in given.items():
            if isinstance(value, bool) and key in fields and fields[key].annotation is not bool:
                raise FieldError((key,), value, "this field is not a boolean")
        return {
            key: value
            for key, value in given.items()
            if key in fields and (value is not None or fields[key].is_required())
        }

    @classmethod
    def _check_unknown_keys(cls, keys: list[str], given: dict[str, Any]) -> None:
        names = [name for name, field in cls.__pydantic_fields__.items() if not field.exclude]
        absent = {name for name in names if name not in given}
        for count, key in enumerate(keys, 1):
            with_unit = min({f"{key}_m", f"{key}_deg"} & absent, default=None)
            if guess := with_unit or find_closest_match(key, absent, cutoff=0.8):
                raise FieldError((key,), key, f"unknown key; did you mean {guess!r}?")
            if not cls.allows_unknown_keys:
                raise FieldError((key,), key, f"unknown key; expected only {', '.join(names)}")
            if count > MAX_UNKNOWN_KEYS:
                raise FieldError((key,), key, f"over the limit of {MAX_UNKNOWN_KEYS} unknown keys")


class StrictRecord(Record):
    """Refuses every unknown key, since a flight would ignore the geometry that it describes."""

    allows_unknown_keys = False
