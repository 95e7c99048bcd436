"""Consent, enrolment and resuming, for scripted participants."""

import pytest

from drone_nav.apps.study.participants import load_participants
from tests.apps.study.scripted import create_app, find_code


@pytest.mark.parametrize("query", ["", "?new", "?PROLIFIC_PID=p1", "?new&participant=p1"])
@pytest.mark.parametrize("use_cookies", [True, False])
def test_repeating_the_consent_form_enrols_once(create_rating_study, open_link, query, use_cookies):
    study = create_rating_study()
    rater = open_link(study, query, create_app(study).test_client(use_cookies=use_cookies))
    first, second = rater.give_consent(), rater.give_consent()
    assert first.location == second.location and first.location.endswith("/tutorial")
    assert len(load_participants(study)) == 1


def test_the_link_resumes_after_the_response_to_consent_was_lost(create_rating_study, open_link):
    rater = open_link(study := create_rating_study(), "?PROLIFIC_PID=p1")
    client, rater.client = rater.client, create_app(study).test_client()
    rater.give_consent()
    assert client.get(rater.entry_link).location == rater.link


def test_one_browser_resumes_each_of_its_participant_ids(create_rating_study, enrol):
    first = enrol(study := create_rating_study(), "?participant=ann")
    others = [enrol(study, query, first.client) for query in ("?participant=bob", "?new")]
    assert len({rater.link for rater in (first, *others)}) == 3
    entry_link = f"/enter/{study.entry_token}"
    assert first.client.get(entry_link).location == others[1].link
    assert first.client.get(f"{entry_link}?participant=ANN").location == first.link
    assert first.client.get(others[0].entry_link).location == others[0].link


def test_another_browser_cannot_take_over_a_participant_id(create_rating_study, enrol, open_link):
    study = create_rating_study(completion_code="C0DE")
    early = open_link(study, "?participant=<p1>")
    rater = enrol(study, "?PROLIFIC_PID=<p1>")
    assert early.give_consent().status_code == 409
    assert open_link(study, "?workerId=<P1>").entry_response.status_code == 409
    rater.answer_pages()
    assert find_code(rater.get_page()) == "C0DE"
    assert "&lt;p1&gt;" in rater.get_organiser_file().text


def test_an_unexpanded_placeholder_is_not_a_participant_id(create_rating_study, enrol):
    study = create_rating_study()
    for _ in range(2):
        enrol(study, "?PROLIFIC_PID={{%25PROLIFIC_PID%25}}")
    assert [row.participant_id for row in load_participants(study)] == [None, None]


@pytest.mark.parametrize(
    ("url", "expected_url", "expected_code"),
    [
        ("https://panel.example/done?cc=C0DE", "https://panel.example/done?cc=C0DE", "C0DE"),
        ("https://panel.example/#/done?cc={code}", "https://panel.example/#/done?cc={}", None),
    ],
)
def test_the_last_page_links_to_the_completion_url(
    create_rating_study, enrol, url, expected_url, expected_code
):
    rater = enrol(create_rating_study(items_per_rater=1, completion_url=url))
    assert "panel.example" not in rater.answer_pages()[0]
    code = find_code(page := rater.get_page())
    assert expected_code in (None, code) and f'href="{expected_url.format(code)}"' in page
