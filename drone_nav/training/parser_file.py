"""A model's own parser as the bytes of its file, which can be sent to another process."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from drone_nav.io.atomic import write_atomically
from drone_nav.language.parser import PARSER_FILE
from drone_nav.policies.config import LanguageConfig
from drone_nav.policies.model import InstructionParser
from drone_nav.policies.parser_files import READER_FILE, load_own_parser, save_parser


class ParserFile(NamedTuple):
    name: str
    content: bytes

    @staticmethod
    def from_directory(directory: Path) -> ParserFile | None:
        """Return the parser in a model's `directory`, if it has one."""
        paths = (directory / name for name in (PARSER_FILE, READER_FILE))
        return next((ParserFile(p.name, p.read_bytes()) for p in paths if p.exists()), None)

    @staticmethod
    def from_parser(parser: InstructionParser) -> ParserFile | None:
        with TemporaryDirectory() as directory:
            save_parser(Path(directory), parser)
            return ParserFile.from_directory(Path(directory))

    @property
    def is_stored_reader(self) -> bool:
        """Whether it is the reader of a model of formats 1 to 3, which cannot be trained."""
        return self.name == READER_FILE

    def write_to(self, directory: Path) -> None:
        with write_atomically(directory / self.name) as temporary_path:
            temporary_path.write_bytes(self.content)

    def load_parser(self, config: LanguageConfig) -> InstructionParser | None:
        with TemporaryDirectory() as directory:
            Path(directory, self.name).write_bytes(self.content)
            return load_own_parser(Path(directory), config)
