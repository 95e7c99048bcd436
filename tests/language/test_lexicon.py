"""Descriptions match the kinds that they name, with no trained weights."""

import pytest

from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE
from drone_nav.language.lexicon import LOOSE_FIT, get_lexicon


def test_every_catalogue_name_fits_its_kind():
    lexicon = get_lexicon()
    for kind, entry in BUILT_IN_CATALOGUE.items():
        for name in (*entry.names, kind):
            assert lexicon.match(name).get(kind) == 1, name


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("ape", {"Gorilla"}),
        ("yellow fruit", {"Banana"}),
        ("shiny old anvil", {"Anvil"}),
        ("cones", {"GoldCone", "TrafficCone"}),
        ("orange cone", {"TrafficCone"}),
        ("pond", {"Lake"}),
        ("banana-shaped thing", {"Banana"}),
        ("blue cone", set()),
        ("my phone", set()),
        ("purple gorilla", set()),
    ],
)
def test_description_fits_expected_kinds_best(description, expected):
    fits = get_lexicon().match(description)
    assert {kind for kind, fit in fits.items() if fit == 1} == expected


def test_palm_fits_tree_loosely():
    fits = get_lexicon().match("tree")
    assert (fits["LowPolyTree"], fits["Palm1"]) == (1, LOOSE_FIT)


@pytest.mark.parametrize("noun", ["palm", "palm tree", "tree", "pine", "rock"])
def test_plural_fits_every_kind_that_its_singular_fits(noun):
    assert get_lexicon().match(noun).items() <= get_lexicon().match(f"{noun}s").items()


def test_unlisted_noun_has_no_match():
    assert get_lexicon().match("apple pie") is None
    assert get_lexicon().match("bottle of water") is None
    assert get_lexicon().match("clump of palms") == get_lexicon().match("palms")


def test_generic_noun_fits_every_kind():
    assert set(get_lexicon().match("")) == {*BUILT_IN_CATALOGUE, "Lake"}


def test_custom_kind_is_matched_by_its_names():
    entry = BUILT_IN_CATALOGUE["Box"]._replace(names=("beehive", "hive"), looks=("white",))
    lexicon = get_lexicon(BUILT_IN_CATALOGUE.extend({"BeeHive": entry}))
    assert lexicon.match("white hives") == {"BeeHive": 1}
    assert get_lexicon().match("white hives") is None
