"""Convert the LANI corpus to episode files."""

from collections import Counter
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

from drone_nav.data.lani.corpus import MISSING_SPLIT, Corpus, Note
from drone_nav.data.lani.examples import EXAMPLE_KINDS
from drone_nav.data.lani.workspace import SPLITS, select_release
from drone_nav.errors import InputError
from drone_nav.io.atomic import write_atomically
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.io.output_directory import lock_output_directory
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import MAX_EPISODES_MB

NOTES_FILE = "skipped.txt"
MAX_FILE_BYTES = MAX_EPISODES_MB * 2**20


class ImportResult(NamedTuple):
    release: str
    episodes: Counter[Path]
    """The number of episodes in each file."""
    paths: Counter[str]
    """The number of paragraphs by the source of their path: follower's, replayed or generated."""
    notes: Counter[str]
    """The number of lines of `skipped.txt` with each reason."""
    first_notes: dict[str, str]
    """The first case of each reason."""


def _open_pending_file(path: Path, stack: ExitStack) -> BinaryIO:
    """Open a temporary file that is renamed to `path` when `stack` closes without an error."""
    return stack.enter_context(stack.enter_context(write_atomically(path)).open("wb"))


class _SplitWriter:
    """Writes `SPLIT.jsonl`, and continues in `SPLIT-2.jsonl` and so on after `MAX_FILE_BYTES`."""

    def __init__(self, directory: Path, split: str, stack: ExitStack) -> None:
        self._directory, self._split, self._stack = directory, split, stack
        self._files: list[tuple[Path, BinaryIO]] = []

    def write_episode(self, episode: Episode) -> Path:
        line = f"{episode.model_dump_json(exclude_defaults=True)}\n".encode()
        if not self._files or self._files[-1][1].tell() + len(line) > MAX_FILE_BYTES:
            suffix = f"-{len(self._files) + 1}" if self._files else ""
            path = self._directory / f"{self._split}{suffix}.jsonl"
            self._files.append((path, _open_pending_file(path, self._stack)))
        path, file = self._files[-1]
        file.write(line)
        return path


def _describe_main_cause(result: ImportResult) -> str:
    if not result.notes:
        return "no record has examples of the requested kinds"
    reason = max(result.notes, key=lambda reason: (reason != MISSING_SPLIT, result.notes[reason]))
    return f"{result.notes[reason]} x {reason}, such as {result.first_notes[reason]}"


def import_lani(
    workspace: str | Path,
    *,
    out: str | Path,
    examples: Collection[str] = ("1-segment", "2-segment"),
    release: str | None = None,
    resources: str | Path | None = None,
    small: bool = False,
    keep_invalid: bool = False,
) -> ImportResult:
    """Write `train.jsonl`, `dev.jsonl`, `test.jsonl` and `skipped.txt` to the directory `out`.

    `examples` are among `1-segment`, `2-segment` and `paragraph`. With `small`, dev and test hold
    only the published small sets. A split with no episodes gets no file.
    """
    kinds = {examples} if isinstance(examples, str) else set(examples)
    if not kinds or not kinds <= set(EXAMPLE_KINDS):
        raise InputError(f"examples = {examples!r}: choose among {', '.join(EXAMPLE_KINDS)}")
    selected = select_release(Path(workspace), release, Path(resources) if resources else None)
    corpus, directory = Corpus(selected, kinds, small, keep_invalid), Path(out)
    result = ImportResult(selected.name, Counter(), corpus.path_source_counts, Counter(), {})
    result_names = [NOTES_FILE, *(f"{split}.jsonl" for split in SPLITS)]
    result_names += [path.name for split in SPLITS for path in directory.glob(f"{split}-*.jsonl")]
    source = str(selected.resources.resolve()), selected.name
    content_hash = compute_content_hash(source, kinds, small, keep_invalid)
    with lock_output_directory(directory, result_names, content_hash), ExitStack() as stack:
        notes_file = _open_pending_file(directory / NOTES_FILE, stack)
        for split in SPLITS:
            writer = _SplitWriter(directory, split, stack)
            for item in corpus.read_split(split):
                if isinstance(item, Note):
                    line = f"{item.reason}: {item.detail}\n"
                    notes_file.write(line.encode(errors="backslashreplace"))
                    result.notes[item.reason] += 1
                    result.first_notes.setdefault(*item)
                else:
                    result.episodes[writer.write_episode(item)] += 1
        if not result.episodes:
            raise InputError(f"{workspace}: contains no episodes: {_describe_main_cause(result)}")
    return result
