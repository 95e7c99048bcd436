"""The parser that a model's or an export's directory may contain."""

from pathlib import Path

from drone_nav.errors import InputError
from drone_nav.io.array_files import Arrays, read_arrays
from drone_nav.language.parser import PARSER_FILE, load_parser
from drone_nav.language.stored_reader import ReaderHeader, StoredReader, get_weight_shapes
from drone_nav.policies.config import LanguageConfig
from drone_nav.policies.model import InstructionParser

READER_FILE = "reader.safetensors"


def check_shapes(path: Path, arrays: Arrays, shapes: dict[str, tuple[int, ...]]) -> None:
    """Raise `InputError` unless the `arrays` of `path` have exactly these names and `shapes`."""
    for name in sorted(shapes.keys() | arrays.keys()):
        actual = arrays[name].shape if name in arrays else "absent"
        if actual != (expected := shapes.get(name, "absent")):
            raise InputError(
                f"{path}, tensor {name}: is {actual}, but its config makes it {expected}"
            )


def save_parser(directory: Path, parser: InstructionParser) -> None:
    parser.save(directory / (READER_FILE if isinstance(parser, StoredReader) else PARSER_FILE))


def load_own_parser(directory: Path, config: LanguageConfig) -> InstructionParser | None:
    """Return the parser in `directory`, if it has one. Raises `InputError`."""
    if (path := directory / PARSER_FILE).exists():
        return load_parser(path)
    if (path := directory / READER_FILE).exists():
        weights, header = read_arrays(path, ReaderHeader)
        shapes = get_weight_shapes(header, config.reader_width, config.piece_width)
        check_shapes(path, weights, shapes)
        return StoredReader(header, weights)
    return None
