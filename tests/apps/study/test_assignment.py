"""Which items a scripted rater gets, and when the rater finishes."""

from itertools import pairwise

import pytest

from drone_nav.apps.study.participants import load_participants
from drone_nav.apps.study.ratings import load_ratings
from tests.apps.study.scripted import (
    count_raters,
    create_episode,
    find_code,
    find_form_url,
    find_instruction,
    write_run,
)


def test_items_get_their_raters_evenly_and_each_only_once(create_rating_study, enrol, tmp_path):
    systems = {"only": write_run(tmp_path / "run", list(map(create_episode, range(8))))}
    study = create_rating_study(systems, raters_per_item=3, items_per_rater=5, check_every=2)
    for _ in range(5):
        (rater := enrol(study)).answer_pages()
        loads = [load for (load,) in study.fetch_rows("SELECT load FROM items")]
        assert find_code(rater.get_page()) and max(loads) - min(loads) <= 1
    assert list(count_raters(study).values()) == [3] * 8 and len(set(load_ratings(study))) == 8 * 9
    assert len(study.fetch_rows("SELECT 1 FROM pages WHERE rater = 1 AND expected")) in (2, 3)


def test_no_instruction_comes_twice_in_a_row_and_none_is_missed(
    create_rating_study, enrol, tmp_path
):
    episodes = [create_episode(0), create_episode(1), create_episode(2)]
    episodes.append(create_episode(3, instruction=episodes[0].instruction))
    run = write_run(tmp_path / "run", episodes)
    study = create_rating_study({"a": run, "b": run}, raters_per_item=10)
    for _ in range(10):
        instructions = list(map(find_instruction, enrol(study).answer_pages()))
        assert len(instructions) == 8
        assert all(first != second for first, second in pairwise(instructions))


def test_a_study_of_one_instruction_assigns_every_flight(create_rating_study, enrol, tmp_path):
    run = write_run(tmp_path / "run", [create_episode(0)])
    assert len(enrol(create_rating_study({"a": run, "b": run})).answer_pages()) == 2


@pytest.mark.parametrize(("items_per_rater", "check_every"), [(5, 0), (30, 0), (5, 2), (30, 1)])
def test_every_page_shows_its_number_and_the_true_total(
    create_rating_study, enrol, items_per_rater, check_every
):
    rater = enrol(create_rating_study(items_per_rater=items_per_rater, check_every=check_every))
    tutorial = rater.client.get(f"{rater.link}tutorial").text
    pages = rater.answer_pages()
    assert f"up to {len(pages)} flights" in tutorial
    for number, page in enumerate(pages, 1):
        assert f"Flight {number} of {len(pages)}." in page


def test_pages_and_their_order_do_not_reveal_the_system(create_rating_study, enrol):
    study = create_rating_study(raters_per_item=6)
    pages = [page for _ in range(6) for page in enrol(study).answer_pages()]
    assert len(pages) == 48 and "secret" not in "".join(pages)
    systems = [rating.system for rating in load_ratings(study)][::3]
    assert len({tuple(systems[start : start + 8]) for start in range(0, 48, 8)}) > 1


def test_an_abandoned_item_is_reassigned_and_a_late_answer_counts(
    create_rating_study, enrol, advance_clock
):
    study = create_rating_study(raters_per_item=1)
    slow_page = (slow := enrol(study)).get_page()
    enrol(study).answer_pages()
    assert len(count_raters(study)) == 7
    advance_clock(21)
    assert find_form_url(slow.get_page()) == find_form_url(slow_page)
    assert len(enrol(study).answer_pages()) == 1
    slow.submit_form(slow_page)
    assert sorted(count_raters(study).values()) == [1] * 7 + [2]


def test_an_item_assigned_twice_to_one_rater_keeps_the_first_answer(
    create_rating_study, enrol, open_link, advance_clock, tmp_path
):
    study = create_rating_study({"only": write_run(tmp_path / "run", [create_episode(0)])})
    old_page = (rater := enrol(study)).get_page()
    advance_clock(21)
    open_link(study)  # expires the page
    new_page = rater.get_page()
    assert find_form_url(new_page) != find_form_url(old_page)
    for page, score in ((old_page, 1), (new_page, 5), (old_page, 2)):
        rater.submit_form(page, score)
    assert [rating.score for rating in load_ratings(study)] == [1, 1, 1]


def test_a_finished_rater_keeps_the_code_when_an_item_comes_free(
    create_rating_study, enrol, advance_clock
):
    study = create_rating_study(raters_per_item=1)
    enrol(study).get_page()
    (rater := enrol(study)).answer_pages()
    code = find_code(rater.get_page())
    advance_clock(21)
    assert code and find_code(rater.get_page()) == code
    assert find_code(rater.client.get(f"{rater.link}tutorial", follow_redirects=True).text) == code


def test_a_rater_who_fails_a_check_gets_a_code_and_the_items_are_reassigned(
    create_rating_study, enrol
):
    study = create_rating_study(raters_per_item=1, check_every=2, failures_allowed=1)
    (careless := enrol(study)).answer_pages(score=5, is_careless=True)
    assert find_code(careless.get_page())
    assert not load_ratings(study) and load_ratings(study, excluded=True)
    enrol(study).answer_pages()
    assert list(count_raters(study).values()) == [1] * 8


def test_a_full_study_says_so_before_asking_for_consent(
    create_rating_study, enrol, open_link, advance_clock
):
    study = create_rating_study(raters_per_item=1)
    enrol(study).answer_pages(7)
    page = open_link(study).entry_response.text
    assert "This study is full" in page and "<form" not in page
    assert len(load_participants(study)) == 1
    advance_clock(21)
    assert len(enrol(study).answer_pages()) == 1


def test_someone_who_consents_as_the_study_fills_gets_a_code(create_rating_study, enrol, open_link):
    study = create_rating_study(raters_per_item=1, completion_code="C0DE")
    late = open_link(study)
    enrol(study).answer_pages()
    assert (
        find_code(late.client.get(late.give_consent().location, follow_redirects=True).text)
        == "C0DE"
    )
    assert [row.status for row in load_participants(study)] == ["finished", "no work"]
