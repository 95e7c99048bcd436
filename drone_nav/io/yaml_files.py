"""Reading settings from YAML, refusing input that YAML would silently misread."""

import re
from collections.abc import Callable, Collection, Hashable
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from drone_nav.errors import InputError
from drone_nav.io.text_files import BACKSLASH_ADVICE, read_text
from drone_nav.io.validation import DECIMAL_ADVICE, Location, create_line_locator

MAX_YAML_MB = 1
MAX_DEPTH = 20
MAX_ALIASED_CHARACTERS = 1_000_000
"""The limit on the total size of a file's aliases, once expanded."""

_TAG_PREFIX = "tag:yaml.org,2002:"
_BACKSLASH_MESSAGE = f"a backslash is an escape here; {BACKSLASH_ADVICE}"
_NOT_DECIMAL = re.compile(r"[-+]?0[\d_]+|.*[:_].*")
_CURLY_QUOTED = re.compile("[\u201c\u201e][^\u201c\u201d]*[\u201c\u201d]|\u2018[^\u2018]*\u2019")
_CONTROL_CHARACTER = re.compile("[\0-\t\v-\x1f\x85\u2028\u2029]")
_ALL_BUT_INDENTATION = re.compile(r"^[ \t]*(#.*)?$|\S.*", re.MULTILINE)
_FOLLOWING_COMMENT = re.compile(r"(?P<gap>\s*)#+(?P<word>\S?)")


class _ExpandedSize(NamedTuple):
    """The size of a node with its aliases expanded."""

    character_count: int
    depth: int


def _create_error(message: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(None, None, message, mark)


def _check_scalar(event: yaml.ScalarEvent) -> None:
    if event.style is None and _CURLY_QUOTED.fullmatch(event.value):
        raise _create_error("use straight quotes, not curly ones", event.start_mark)
    if event.style == '"' and _CONTROL_CHARACTER.search(event.value):
        raise _create_error(_BACKSLASH_MESSAGE, event.start_mark)


def _list_children(node: yaml.Node) -> list[yaml.Node]:
    """Return a mapping's keys and values, or a sequence's items."""
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


class _Loader(yaml.SafeLoader):
    """Also limits the depth and the expanded size of a document."""

    def __init__(self, text: str, text_keys: Collection[str]) -> None:
        super().__init__(text)
        self._text, self._text_keys = text, text_keys
        self._sizes: dict[yaml.Node, _ExpandedSize] = {}
        self._depth = self._aliased_characters = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if getattr(event, "tag", None):
            raise _create_error("put a value that begins with ! in quotes", event.start_mark)
        too_deep = _create_error(f"nested deeper than the limit of {MAX_DEPTH}", event.start_mark)
        if self._depth >= MAX_DEPTH:
            raise too_deep
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.ScalarEvent):
            _check_scalar(event)
            self._sizes[node] = _ExpandedSize(1 + len(event.value), 1)
        elif not isinstance(event, yaml.AliasEvent):
            sizes = [_ExpandedSize(1, 0), *(self._sizes[child] for child in _list_children(node))]
            character_counts, depths = zip(*sizes, strict=True)
            self._sizes[node] = _ExpandedSize(sum(character_counts), 1 + max(depths))
        elif node not in self._sizes or self._depth + self._sizes[node].depth > MAX_DEPTH:
            raise too_deep
        else:
            self._aliased_characters += self._sizes[node].character_count
            if self._aliased_characters > MAX_ALIASED_CHARACTERS:
                limit = f"the limit of {MAX_ALIASED_CHARACTERS:,} characters"
                raise _create_error(f"aliases repeat more than {limit}", event.start_mark)
        if (
            self._depth == 1
            and isinstance(index, yaml.ScalarNode)
            and index.value in self._text_keys
        ):
            self._keep_as_text(node, index.start_mark.column)
        return node

    def _keep_as_text(self, node: yaml.Node, indentation: int) -> None:
        """Make the plain scalars in `node` strings, except for null, and refuse truncated ones.

        A comment after text needs two spaces before its # and one after. On a later line that
        is indented by more than `indentation`, and so could continue the text, it needs one after.
        """
        for child in _list_children(node):
            self._keep_as_text(child, node.start_mark.column)
        if not isinstance(node, yaml.ScalarNode) or node.style or node.value == "<<":
            return
        if is_text := node.tag != f"{_TAG_PREFIX}null":
            node.tag = f"{_TAG_PREFIX}str"
        comment = _FOLLOWING_COMMENT.match(self._text, node.end_mark.index)
        if not comment or (node.value and not is_text):
            return
        _, newline, spaces = comment["gap"].rpartition("\n")
        if newline:
            is_ambiguous = comment["word"] and len(spaces) > indentation
        else:
            is_ambiguous = comment["word"] or (is_text and len(spaces) < 2)
        if is_ambiguous:
            raise _create_error(
                "a # would cut this text short; put the text in quotes or, for a comment, "
                "put two spaces before the # and one after it",
                node.end_mark,
            )

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        """Leave dates, 045 and 1:30 as strings for the schema. YAML would read 37 and 90."""
        tag: str = super().resolve(kind, value, implicit)
        name = tag.removeprefix(_TAG_PREFIX)
        if name == "timestamp" or (name in ("int", "float") and _NOT_DECIMAL.fullmatch(value)):
            return f"{_TAG_PREFIX}str"
        return tag

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        names = set()
        for key, value in node.value:
            if (name := str(key.value)) in names:
                raise _create_error(f"{name!r} is set twice", key.start_mark)
            if node.flow_style and name.isdigit() and value.value == "":
                raise _create_error(DECIMAL_ADVICE, key.start_mark)
            names.add(name)
        return super().construct_mapping(node, deep)


def _describe_error(error: yaml.MarkedYAMLError) -> str:
    message = str(error.problem)
    if "escape" in message and error.context:
        return _BACKSLASH_MESSAGE
    if message.startswith(r"found character '\t'"):
        return "indent with spaces, not tabs"
    return f"{error.context}, {message}" if message.startswith("but ") else message


def parse_yaml(text: str, source: str, text_keys: Collection[str] = ()) -> Any:
    """Decode `text`, or raise an `InputError` that names `source` and the line.

    The values of the top-level `text_keys` are text for people, and are kept exactly as typed.
    """
    try:
        return _Loader(text, text_keys).get_single_data()
    except yaml.MarkedYAMLError as error:
        line_index = error.problem_mark.line if error.problem_mark else 0
        message = _describe_error(error)
    except yaml.reader.ReaderError as error:
        line_index = text.count("\n", 0, error.position)
        message = "holds a control character; save it as plain UTF-8 text"
    except ValueError as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]}") from None
    line = "".join(text.splitlines()[line_index : line_index + 1]).strip(" ")[:60]
    excerpt = f" (in {line!r})" if line else ""
    raise InputError(f"{source}, line {line_index + 1}: not valid YAML: {message}{excerpt}")


def _normalize_spaces(text: str) -> str:
    """Replace tabs that are not indentation, and a no-break space after a colon, by spaces."""
    return _ALL_BUT_INDENTATION.sub(
        lambda match: match[0].replace("\t#", "  #").expandtabs(1), text.replace(":\xa0", ": ")
    )


def read_yaml(
    path: Path, text_keys: Collection[str] = ()
) -> tuple[dict[str, Any], Callable[[Location], str]]:
    """Return the mapping in `path`, and a function that names the line of a field in it."""
    text = _normalize_spaces(read_text(path, MAX_YAML_MB))
    settings = parse_yaml(text, str(path), text_keys)
    if not isinstance(settings, dict | None):
        raise InputError(f"{path}, line 1: expected settings, as in `name: value`")
    return settings or {}, create_line_locator(path, text)
