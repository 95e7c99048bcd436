"""Named arrays with a JSON header, stored as safetensors files, which contain no code."""

from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from drone_nav.errors import InputError
from drone_nav.io.atomic import write_atomically
from drone_nav.io.text_files import check_size_limit, parse_json
from drone_nav.io.validation import validate_input

type Arrays = dict[str, NDArray[Any]]
MAX_ARRAYS_MB = 2048
HEADER_KEY = "drone-nav"


class VersionedHeader(BaseModel):
    format: int = 1
    """A subclass's default is the newest version of its format."""


def parse_versioned[M: BaseModel](
    text: str, path: Path, schema: type[M], context: object = None
) -> M:
    """Parse the JSON `text` of `path`. Raises `InputError` if its `format` is too new."""
    header, newest = parse_json(text, path), schema.model_fields["format"].default
    if not 1 <= (version := validate_input(VersionedHeader, header, str(path)).format) <= newest:
        raise InputError(
            f"{path}, field format = {version}: this drone-nav reads up to {newest}; upgrade it"
        )
    return validate_input(schema, header, str(path), context)


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]], header: BaseModel) -> None:
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(save(contiguous, {HEADER_KEY: header.model_dump_json()}))


@contextmanager
def _open_array_file(path: Path) -> Generator[tuple[Any, str]]:
    """Yield the open safetensors file and its header's JSON."""
    try:
        check_size_limit(path, path.stat().st_size, MAX_ARRAYS_MB)
        with safe_open(path, "np") as file:
            if (text := (file.metadata() or {}).get(HEADER_KEY)) is None:
                raise InputError(f"{path}: not written by drone-nav")
            yield file, text
    except (SafetensorError, OSError, TypeError) as error:
        raise InputError(f"{path}: damaged, or not a safetensors file ({error})") from None


def read_header[M: BaseModel](path: Path, schema: type[M], context: object = None) -> M:
    """Return the header of a file from `write_arrays`, without loading its arrays."""
    with _open_array_file(path) as (_, text):
        return parse_versioned(text, path, schema, context)


def read_arrays[M: BaseModel](
    path: Path, schema: type[M], context: object = None
) -> tuple[Arrays, M]:
    """Return the arrays and the header of a file from `write_arrays`. Raises `InputError`."""
    with _open_array_file(path) as (file, text):
        arrays = {name: np.array(file.get_tensor(name)) for name in file.keys()}  # noqa: SIM118
    header = parse_versioned(text, path, schema, context)
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise InputError(f"{path}, tensor {name}: holds NaN or infinity")
    return arrays, header
