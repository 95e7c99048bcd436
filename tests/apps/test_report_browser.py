"""An evaluation's report, opened from disk in headless Chromium."""

import shlex
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from drone_nav.task.plan import Climb, Plan
from tests.apps.browser import capture_page, read_canvas
from tests.evaluation.helpers import MARKUP, create_episode, create_flight, create_plan, write_run

pytestmark = pytest.mark.browser
HOSTILE_ID = "-it's <b>"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """119 flights: every third stops short, and the last is refused."""
    episodes = [create_episode(f"e{i}", tags=["odd"] * (i % 2)) for i in range(118)]
    flights = [
        create_flight(
            (1.5, 1),
            (3 if i % 3 else 2 - i / 1000, 1),
            flight_id=f"e{i}",
            plan=create_plan("banana"),
        )
        for i in range(118)
    ]
    flights[3] = replace(
        flights[3], heights=np.array([0.7, 1.2, 1.7]), plan=Plan(steps=[Climb(height_m=1.7)])
    )
    arena = {"size_m": [8, 3], "landmarks": [], "lakes": [{"x": 5, "y": 2, "radius_m": 0.5}]}
    episodes.append(create_episode(HOSTILE_ID, instruction=MARKUP, tags=[MARKUP], arena=arena))
    refusal = create_flight(flight_id=HOSTILE_ID, stopped=False, reason=f"refused: {MARKUP}")
    flights.append(replace(refusal, heights=None, yaws=None))
    write_run(directory := tmp_path_factory.mktemp("my run"), episodes, flights, policy=MARKUP)
    return directory


@pytest.fixture
def report(page, run):
    page.context.set_offline(True)
    page.goto((run / "report.html").as_uri())
    return page


def list_ids(page):
    return page.locator("#rows button").all_text_contents()


def test_table_pages_through_every_flight_and_filters_and_sorts(report):
    expect(report.get_by_role("heading", level=1)).to_contain_text("41 of 119 flights failed")
    ids = list_ids(report)
    assert ids[:41] == [*(f"e{i}" for i in range(0, 118, 3)), HOSTILE_ID]
    while report.locator("#next").is_enabled():
        report.locator("#next").click()
        ids += list_ids(report)
    assert len(ids) == len(set(ids)) == 119
    report.get_by_label("Result").select_option("fail")
    report.get_by_label("Tag").select_option(label="odd (59)")
    assert list_ids(report) == [f"e{i}" for i in range(3, 118, 6)]
    for expected in ("e3", "e117"):
        report.get_by_role("button", name="Stop distance").click()
        assert list_ids(report)[0] == expected
    report.get_by_label("Search").fill("E11")
    assert list_ids(report) == ["e117", "e111"]
    report.get_by_label("Likely cause").select_option("refused")
    expect(report.get_by_role("status")).to_have_text("No flight matches.")


@pytest.mark.parametrize("page", ["desktop", "phone"], indirect=True)
def test_one_click_plays_a_failure_to_its_end_with_its_plan_and_height(report):
    report.get_by_role("button", name="e3", exact=True).click()
    expect(report.locator("#clock")).to_have_text("1.0 s, (2.00, 1.00)")
    expect(report.locator("#evidence")).to_contain_text("Likely cause: stopped short.")
    expect(report.locator("#plan li")).to_have_text(["go to a height of 1.7 m"])
    expect(report.locator("#height-profile")).to_be_visible()
    expect(report.locator("#arena")).to_be_in_viewport()
    last_frame = read_canvas(report)
    capture_page(report, "report")
    report.get_by_label("Time in the flight").press("Home")
    expect(report.locator("#clock")).to_have_text("0.0 s, (1.00, 1.00)")
    assert read_canvas(report) != last_frame


def test_user_text_stays_text_in_the_page_and_in_the_replay_command(report, run):
    report.get_by_label("Tag").select_option(label=f"{MARKUP} (1)")
    report.locator("#rows tr").click()
    expect(report.locator("#instruction")).to_have_text(MARKUP)
    expect(report.locator("#evidence")).to_contain_text(MARKUP)
    expect(report.locator("#height-profile")).to_be_hidden()
    command = shlex.split(report.locator("#command").text_content())
    assert command == ["drone-nav", "replay", str(run), "--", HOSTILE_ID]
    assert report.locator("img").count() == 0 and report.title() == "drone-nav evaluation"
    capture_page(report, "report-refusal")
