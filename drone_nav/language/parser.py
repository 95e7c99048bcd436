"""The instruction parser: text to `Plan` or `Refusal`. It does not import torch."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.io.content_hash import compute_content_hash
from drone_nav.language.clauses import TaggedText
from drone_nav.language.decoder import DOUBT_THRESHOLD, decode_plan
from drone_nav.language.lexicon import KindFits, get_lexicon, normalize_name
from drone_nav.language.parser_files import ExtraNames, read_parser_file, write_parser_file
from drone_nav.language.tagger import Tagger
from drone_nav.language.words import find_words
from drone_nav.task.plan import Plan, Refusal, Route, Target

PARSER_FILE = "parser.safetensors"
"""The name of the parser's file, in this package and in a model directory."""
NAME_THRESHOLD = 0.9
"""The probability that the best kind needs, for a description whose noun is not listed."""


class Parser:
    """Parses with `tagger`. `extra_names` are consulted before the catalogue's names."""

    def __init__(self, tagger: Tagger, extra_names: ExtraNames | None = None) -> None:
        self.tagger = tagger
        self.extra_names = {normalize_name(name): k for name, k in (extra_names or {}).items()}
        self._match_cached = lru_cache(maxsize=4096)(self._match_name)

    def __reduce__(self) -> tuple[type[Parser], tuple[Tagger, ExtraNames]]:
        return Parser, (self.tagger, self.extra_names)

    def parse(
        self,
        instructions: Sequence[str],
        catalogue: Catalogue = BUILT_IN_CATALOGUE,
        known_only: bool = True,
        doubt_threshold: float = DOUBT_THRESHOLD,
    ) -> list[Plan | Refusal]:
        """Return the plan or the refusal of each instruction. Each is parsed independently.

        Limits of speed, height and the arena are not checked. With `known_only`, a description
        that fits no kind of `catalogue` is refused. A lower `doubt_threshold`, in (0, 0.5],
        refuses more.
        """
        texts = {text: words for text in instructions if (words := find_words(text))}
        tags = self.tagger.tag_words([[word.text for word in words] for words in texts.values()])

        def match_name(description: str) -> KindFits:
            fits = self._match_cached(description, catalogue=catalogue)
            return fits if fits or known_only else {description.rpartition(" ")[2]: 1}

        results = {
            text: decode_plan(text, TaggedText(words, probabilities), match_name, doubt_threshold)
            for (text, words), probabilities in zip(texts.items(), tags, strict=True)
        }
        return [results.get(text) or Refusal(text, "it is empty") for text in instructions]

    def parse_target(self, noun_phrase: str) -> Target | Refusal:
        """Return the object, known or not, in a phrase such as "the mug left of the laptop"."""
        (result,) = self.parse([f"go to {noun_phrase}"], known_only=False)
        if isinstance(result, Refusal):
            return result._replace(words=result.words.removeprefix("go to "))
        match result.steps:
            case [Route(relation="to", keep_clear=()) as route]:
                return route.target
        return Refusal(noun_phrase, "that does not describe one object", "say 'the red mug'")

    def match_names(
        self, descriptions: Sequence[str], catalogue: Catalogue = BUILT_IN_CATALOGUE
    ) -> list[KindFits]:
        """Return how well each description fits each kind. An unknown object fits none."""
        return [dict(self._match_cached(text, catalogue=catalogue)) for text in descriptions]

    def _match_name(self, description: str, catalogue: Catalogue) -> KindFits:
        lexicon, words = get_lexicon(catalogue), normalize_name(description).split()
        for start in range(len(words)):
            if kinds := self.extra_names.get(" ".join(words[start:])):
                known = [kind for kind in kinds if kind in lexicon.words]
                return dict.fromkeys(lexicon.narrow_kinds(known, words[:start]), 1.0)
        english = self.tagger.word_pieces.ids
        corrected = [
            word if word in english or lexicon.is_noun(word) else lexicon.correct_spelling(word)
            for word in words
        ]
        if (fits := lexicon.match(" ".join(corrected))) is not None:
            return fits
        probabilities = self.tagger.classify_description(words)
        if probabilities.max() < NAME_THRESHOLD:
            return {}
        kinds = [kind for kind, p in zip(self.tagger.kinds, probabilities, strict=True) if p > 0.5]
        return dict.fromkeys(lexicon.narrow_kinds(kinds, corrected[:-1]), 1.0)

    def with_lexicon(self, extra_names: ExtraNames) -> Parser:
        """Return a parser that also knows the kinds that each of `extra_names` means."""
        return Parser(self.tagger, {**self.extra_names, **extra_names})

    def compute_hash(self) -> str:
        return compute_content_hash(self.tagger.weights, self.extra_names)

    def save(self, path: Path) -> None:
        write_parser_file(path, self.tagger, self.extra_names)


@cache
def _load_shipped_parser() -> Parser:
    return load_parser(Path(__file__).with_name(PARSER_FILE))


def load_parser(path: Path | None = None) -> Parser:
    """Return the parser in the file at `path`, or the shipped one. Raises `InputError`."""
    return Parser(*read_parser_file(path)) if path else _load_shipped_parser()
