"""Creates the model with which a run begins."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Any

import torch

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.data.text.examples import sample_tokens
from drone_nav.data.text.grammar import TRAINING_FILES, read_rules
from drone_nav.data.text.names import NameSampler
from drone_nav.errors import InputError
from drone_nav.io.array_files import Arrays
from drone_nav.language.lexicon import get_lexicon
from drone_nav.policies.config import LanguageConfig, ModelConfig
from drone_nav.policies.metadata import ModelMetadata
from drone_nav.policies.model_files import get_weights, load_model
from drone_nav.policies.network import Navigator
from drone_nav.task.episode import Episode
from drone_nav.task.lakes import LAKE
from drone_nav.task.words import split_words
from drone_nav.training.config import TrainConfig, merge_settings

MIN_WORD_COUNT = 3
"""A word with fewer uses is unknown to PVN2's sentence encoder."""
VOCABULARY_SAMPLE_COUNT = 1000

log = logging.getLogger(__name__)


def load_parent(config: TrainConfig) -> Navigator[Any] | None:
    """Return the `start_from` model, if there is one."""
    if config.start_from is None:
        return None
    return load_model(None if config.start_from == "shipped" else config.start_from)


def merge_parent_config(config: TrainConfig) -> TrainConfig:
    """Return `config` with the `start_from` model's values for its unset `model` settings."""
    if (parent := load_parent(config)) is None:
        return config
    inherited, given = parent.config, config.model.model_dump(exclude_unset=True)
    model = ModelConfig.model_validate(merge_settings(inherited.model_dump(), given))
    with_inherited_changes = model.replace(
        world=inherited.world,
        two_domains=inherited.two_domains,
        lingunet=model.lingunet.replace(unseen=inherited.lingunet.unseen),
        language=model.language.replace(encoder=inherited.language.encoder),
    )
    if with_inherited_changes != inherited or model.two_domains < inherited.two_domains:
        raise InputError(
            f"setting start_from = {config.start_from!r}: that model has other `model` settings "
            "than this run, and only `model.world` may change, or a second domain be added"
        )
    return config.replace(model=model)


@cache
def _list_grammar_words() -> set[str]:
    """Return the words of the training rules, and those that commonly fill their slots."""
    rules = (phrases for name in TRAINING_FILES for phrases in read_rules(name).values())
    text = re.sub(r"<.*?>|\{.*?\}|@\w+", " ", " ".join(map(" ".join, rules)))
    rng, names = Random(0), NameSampler()
    tokens = (token for _ in range(VOCABULARY_SAMPLE_COUNT) for token in sample_tokens(rng, names))
    counts = Counter(word for token in tokens for word in split_words(token.text))
    return {*split_words(text), *(word for word in counts if counts[word] >= MIN_WORD_COUNT)}


def _list_words(episodes: Sequence[Episode], catalogue: Catalogue) -> list[str]:
    counts = Counter(word for episode in episodes for word in split_words(episode.instruction))
    frequent = sorted(word for word, count in counts.items() if count >= MIN_WORD_COUNT)
    names = (" ".join(row) for words in get_lexicon(catalogue).words.values() for row in words)
    return [*sorted(_list_grammar_words().union(*map(split_words, names))), *frequent]


@torch.no_grad()
def _copy_weights(model: Navigator[Any], weights: Arrays) -> None:
    """Added words and kinds come after those of `weights`, but before the background class."""
    state = model.state_dict()
    for name, destination in state.items():
        # A second domain's ResNet begins as a copy of the first.
        array = weights.get(name, weights.get(name.replace("real_resnet", "resnet")))
        source = torch.tensor(array)
        if name.startswith("stage1.classifier."):
            destination[-1], source = source[-1], source[:-1]
        destination[tuple(map(slice, source.shape))] = source


def expand_model(
    config: TrainConfig,
    metadata: ModelMetadata,
    weights: Arrays | None,
    episodes: Sequence[Episode] = (),
    catalogue: Catalogue = BUILT_IN_CATALOGUE,
) -> Navigator[Any]:
    """Return a model with `weights`, and the kinds of both `metadata` and `catalogue`.

    PVN2 also gains the generator's words, and those of `episodes`.
    """
    catalogue = metadata.create_catalogue().extend(catalogue.custom)
    kinds, words = [*metadata.kinds, *catalogue, LAKE], metadata.words
    if config.model.language.grounding == "sentence":
        words = words + _list_words(episodes, catalogue)
    expanded = ModelMetadata.from_catalogue(
        list(dict.fromkeys(kinds)), catalogue, list(dict.fromkeys(words))
    )
    torch.manual_seed(config.seed)
    model = expanded.create_network(config.model)
    if weights is not None:
        _copy_weights(model, weights)
    return model


def create_model(
    config: TrainConfig, episodes: Sequence[Episode] = (), catalogue: Catalogue = BUILT_IN_CATALOGUE
) -> Navigator[Any]:
    """Return the `start_from` model expanded by `episodes` and `catalogue`, or an untrained one."""
    if (parent := load_parent(config)) is None:
        if (encoder := config.model.language.encoder) not in (None, LanguageConfig().encoder):
            log.warning("model.language.encoder = %r has no effect on training.", encoder)
        return expand_model(config, ModelMetadata(kinds=[]), None, episodes, catalogue)
    model = expand_model(config, parent.metadata, get_weights(parent), episodes, catalogue)
    model.own_parser = parent.own_parser
    return model
