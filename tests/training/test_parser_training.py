"""The parser's trainer, on a small random encoder."""

from random import Random
from string import ascii_lowercase, digits, punctuation

import numpy as np
import pytest
import torch

from drone_nav.data.text.corpus_labels import CorpusExample
from drone_nav.language.encoder import MAX_PIECES
from drone_nav.language.labels import CLASS_COUNT, HEAD_SLICES
from drone_nav.language.lexicon import get_lexicon
from drone_nav.language.parser import Parser
from drone_nav.language.parser_files import quantize_matrix
from drone_nav.language.tagger import Tagger
from drone_nav.task.plan import Route, Target
from drone_nav.training.parser_batches import TextExample, pack_examples, sample_examples
from drone_nav.training.parser_module import ParserModule, compute_loss
from drone_nav.training.parser_training import ParserTrainingConfig, train_parser

WIDTH = 48


@pytest.fixture(scope="module")
def small_parser():
    rng, kinds = np.random.default_rng(0), [*get_lexicon().words]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "photograph", "rock", "well"]
    vocabulary += ["the", "to", "go", "and", *ascii_lowercase, *digits, *punctuation]

    def sample_array(*shape):
        return (rng.normal(size=shape) * 0.1).astype(np.float32)

    pieces, scales = quantize_matrix(sample_array(len(vocabulary), WIDTH), axis=1)
    weights = {
        "pieces": pieces,
        "pieces.scale": scales,
        "positions": sample_array(MAX_PIECES, WIDTH),
    }
    outputs = {"attention": 3 * WIDTH, "mix": WIDTH, "expand": WIDTH, "contract": WIDTH}
    outputs = {f"layers.0.{name}": size for name, size in outputs.items()}
    for name, size in (outputs | {"labels": CLASS_COUNT, "kinds": len(kinds)}).items():
        weights |= {f"{name}.weight": sample_array(WIDTH, size), f"{name}.bias": sample_array(size)}
    for name in ("input_norm", "layers.0.mix_norm", "layers.0.contract_norm"):
        weights |= {f"{name}.weight": 1 + sample_array(WIDTH), f"{name}.bias": sample_array(WIDTH)}
    return Parser(Tagger(weights, vocabulary, kinds))


def test_packed_torch_forward_pass_equals_numpy_inference(small_parser, monkeypatch):
    monkeypatch.setattr("drone_nav.training.parser_batches.MASK_RATE", 0)
    examples = [e for e in sample_examples(Random(0), 20) if isinstance(e, TextExample)]
    examples = [example for example in examples if len(example.words) < 60]
    batch = pack_examples(Random(0), small_parser.tagger, examples)
    logits, _ = ParserModule(small_parser).eval()(batch)
    heads = [logits[batch.word_indices, head].softmax(1) for head in HEAD_SLICES.values()]
    expected = np.concatenate(small_parser.tagger.tag_words([e.words for e in examples]))
    assert len(batch.ids) < len(examples)
    np.testing.assert_allclose(torch.cat(heads, 1).detach(), expected, atol=1e-4)


def test_training_lowers_the_loss_and_keeps_frozen_weights(small_parser):
    config = ParserTrainingConfig(
        step_count=12, batch_size=8, learning_rate=3e-3, frozen_layer_count=1
    )
    trained, examples = train_parser(small_parser, config=config), sample_examples(Random(1), 20)
    before, after = (
        compute_loss(ParserModule(parser).eval(), examples, Random(0))
        for parser in (small_parser, trained)
    )
    assert after < 0.9 * before
    name = "layers.0.mix.weight"
    np.testing.assert_array_equal(trained.tagger.weights[name], small_parser.tagger.weights[name])


def test_corpus_teaches_the_candidate_that_all_examples_share(small_parser):
    def create_route(name, offset_m):
        return Route(relation="over", target=Target(description=name), offset_m=offset_m)

    corpus = [
        CorpusExample(
            f"photograph {name}",
            [(create_route(name, (0, -0.94)), 1), (create_route(name, decoy), 1)],
        )
        for name in ("rock", "well")
        for decoy in ((0.47, 0), (-0.47, 0.47))
    ]
    config = ParserTrainingConfig(
        step_count=60, batch_size=4, learning_rate=5e-3, corpus_fraction=1
    )
    (plan,) = train_parser(small_parser, config=config, corpus=corpus).parse(["photograph well"])
    assert plan.steps[0].replace(text="") == create_route("well", (0, -0.94))
