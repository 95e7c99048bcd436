"""The hash that identifies a run, a recording or any other set of inputs."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path

import numpy as np
from pydantic import BaseModel


def _encode_value(value: object) -> Iterator[bytes]:
    """Yield a type tag and the content of `value`. Containers yield their length first."""
    match value:
        case None | bool() | int() | float() | str():
            yield from (b"scalar", ascii(value).encode())
        case bytes():
            yield from (b"bytes", value)
        case Path():
            with value.open("rb") as file:
                yield from (b"file", hashlib.file_digest(file, "sha256").digest())
        case np.ndarray() | np.generic():
            yield from (f"array {value.dtype.str} {value.shape}".encode(), value.tobytes())
        case BaseModel():  # a new field that defaults to None changes no stored hash
            yield from (b"model", value.model_dump_json(exclude_none=True).encode())
        case Mapping() | Set():
            items = value.items() if isinstance(value, Mapping) else value
            yield b"unordered"
            yield from _encode_value(sorted(map(compute_content_hash, items)))
        case Sequence():
            yield f"sequence {len(value)}".encode()
            for item in value:
                yield from _encode_value(item)
        case _:
            raise TypeError(f"cannot hash a value of type {type(value).__qualname__}")


def compute_content_hash(*values: object) -> str:
    """Return the SHA-256 of `values` in hexadecimal. It is the same in every process.

    A value is a scalar, bytes, a NumPy array, a pydantic model, a `Path` (meaning the file's
    content), or a sequence, set or mapping of these. Raises `TypeError` for any other.
    """
    digest = hashlib.sha256()
    for chunk in _encode_value(values):
        digest.update(len(chunk).to_bytes(8))
        digest.update(chunk)
    return digest.hexdigest()
