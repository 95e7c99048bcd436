"""Participants see a study's texts exactly as they were typed."""

import pytest

from drone_nav import InputError
from drone_nav.apps.study.config import CollectionConfig, StudyConfig, read_config


@pytest.fixture
def parse_config(tmp_path):
    def parse(text, schema=StudyConfig):
        (path := tmp_path / "study.yaml").write_text(text, encoding="utf-8")
        return read_config(path, schema())

    return parse


@pytest.mark.parametrize(
    "text",
    [
        "consent: Ask about protocol #2024-117 before you begin",
        "consent: Ask about protocol # 2024-117 before you begin",
        "consent: Ask about this.  #2024-117 is the protocol",
        "consent: Ask about protocol\n  #2024-117 before you begin",
        "tutorial: Watch first,\n  then press the # key",
        "title: Study #2",
        "title: #1 study",
        "statements:\n  goal: It reached cone #1.",
        "flags:\n  rule: It breaks rule #3.",
        "scale:\n- a\n- b\n- c\n- d\n- My #1",
        "completion_code: #A1B2",
    ],
)
def test_a_text_that_a_hash_sign_would_cut_is_refused(parse_config, text):
    with pytest.raises(InputError, match=r"study.yaml, line \d: .*cut this text short.*in quotes"):
        parse_config(text)


def test_a_collections_texts_are_checked_too(parse_config):
    with pytest.raises(InputError, match="cut this text short"):
        parse_config("consent: Protocol #2024-117", CollectionConfig)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('consent: "Protocol #2024-117" # approved', "Protocol #2024-117"),
        ("consent: |\n  Protocol #2024-117\n  # Risks", "Protocol #2024-117\n# Risks"),
        ("consent: Protocol no.#117 in C#", "Protocol no.#117 in C#"),
        ("consent: Agree?  # approved\n                 #in May", "Agree?"),
        ("consent: Agree?\t# approved", "Agree?"),
        (
            "consent: Agree?\n#title: Old\ncheck_every: 5 #few\ncompletion_code: null #later",
            "Agree?",
        ),
    ],
)
def test_comments_and_protected_hash_signs_work(parse_config, text, expected):
    assert parse_config(text).consent == expected


@pytest.mark.parametrize("labels", ["1,2,3,4,5", "-2, -1, 0, +1, +2", "No, off, 0.50, 0x1, Yes"])
def test_scale_labels_stay_as_typed(parse_config, labels):
    assert parse_config(f"scale: [{labels}]").scale == tuple(labels.replace(" ", "").split(","))


def test_numeric_titles_keys_and_codes_stay_as_typed(parse_config):
    config = parse_config("title: 2027\nstatements: {1: yes}\ncompletion_code: 1.10")
    assert (config.title, config.statements, config.completion_code) == (
        "2027",
        {"1": "yes"},
        "1.10",
    )


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("completion_url: javascript:alert(1)", "begins with https://"),
        ("completion_url: panel.example/done", "begins with https://"),
        ("completion_url: https://panel.example/?cc=A\ncompletion_code: B", "its code is not"),
    ],
)
def test_an_invalid_completion_url_is_refused(parse_config, text, expected_message):
    with pytest.raises(InputError, match=f"line 1, field completion_url.*{expected_message}"):
        parse_config(text)
