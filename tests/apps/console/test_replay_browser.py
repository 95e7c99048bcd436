"""A replay's page and its video, in headless Chromium."""

from contextlib import contextmanager
from threading import Thread

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

import drone_nav
from drone_nav.api.vehicles import resolve_simulators
from drone_nav.apps.console.replay_server import create_replay_app
from drone_nav.apps.console.server import create_console_app
from drone_nav.evaluation.setup import PolicySource
from drone_nav.policies.baselines import ConstantPolicy
from drone_nav.sim.builtin.renderer import render_overhead
from drone_nav.task.plan import Climb, Plan
from tests.apps.browser import capture_page
from tests.evaluation.helpers import MARKUP, create_episode, create_plan

pytestmark = pytest.mark.browser


@contextmanager
def open_app(page, app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        page.goto(f"http://127.0.0.1:{server.port}/")
        yield
    finally:
        server.shutdown()


@pytest.mark.shipped_model
def test_page_shows_the_stored_positions_the_maps_and_the_current_step(page, shipped, tmp_path):
    plan = Plan(steps=[*create_plan("banana").steps, Climb(height_m=1.2)])
    episode = create_episode(plan=plan, instruction=MARKUP)
    (flight,) = drone_nav.evaluate([episode], model=shipped, out=tmp_path).flights
    with open_app(
        page, create_replay_app(drone_nav.replay(tmp_path, model=shipped), render_overhead)
    ):
        expect(page.locator("#plan li")).to_have_count(2)
        cameras = set()
        for key, step, text in (("End", -1, "a height of 1.2 m"), ("Home", 0, "the banana")):
            page.get_by_label("Time in the flight").press(key)
            x, y = flight.positions[step]
            expect(page.locator("#clock")).to_contain_text(f"({x:.2f}, {y:.2f})")
            expect(page.locator("#plan [aria-current]")).to_contain_text(text)
            expect(page.locator(".unseen-mass").first).to_contain_text("exact" if step else "%")
            cameras.add(page.locator("#camera").get_attribute("src"))
        assert len(cameras) == 2 and page.locator("img").count() == 4
        expect(page.locator("q").first).to_have_text(MARKUP)
        capture_page(page, "replay")


@pytest.mark.slow
def test_mock_airsim_run_plays_in_the_report_and_replays_from_its_poses(page, serve, tmp_path):
    episode = create_episode(path=[[1, 1], [1.6, 1]])
    (flight,) = drone_nav.evaluate(
        [episode], policy="oracle", vehicle=serve().url, out=tmp_path
    ).flights
    end = flight.positions[-1]
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("#rows tr").click()
    expect(page.locator("#title")).to_contain_text("Pass")
    page.get_by_label("Time in the flight").press("End")
    expect(page.locator("#clock")).to_contain_text("({:.2f}, {:.2f})".format(*end.round(2)))
    with open_app(page, create_replay_app(drone_nav.replay(tmp_path), render_overhead)):
        expect(page.get_by_role("note")).to_contain_text("does not repeat a flight exactly")
        expect(page.locator("#camera")).to_have_js_property("naturalWidth", 128)
        page.get_by_label("Time in the flight").press("End")
        expect(page.locator("#clock")).to_contain_text("({:.2f}, {:.2f})".format(*end))
        capture_page(page, "replay-poses")


def test_video_plays_to_its_end(page, tmp_path):
    drone_nav.evaluate([create_episode()], policy=ConstantPolicy(0.5, 0, 2), out=tmp_path)
    drone_nav.replay(tmp_path, mp4=tmp_path / "a.mp4")
    (tmp_path / "a.html").write_text('<video src="a.mp4" muted autoplay></video>')
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator("video")).to_have_js_property("ended", True)
    assert page.locator("video").evaluate("video => [video.duration, video.videoWidth > 900]") == [
        1.5,
        True,
    ]


def test_console_flies_a_custom_policy_and_continues_it(page):
    source = PolicySource("mine", custom_policy=ConstantPolicy(0.5, 0, 2))
    open_vehicle = resolve_simulators("builtin").first
    with open_app(
        page, create_console_app(source, create_episode(), open_vehicle, render_overhead, 0)
    ):
        page.get_by_label("Instruction").fill("go")
        for button, clock in (("Fly from the start", "1.0 s"), ("Fly on from here", "2.5 s")):
            page.get_by_role("button", name=button).click()
            expect(page.locator("#clock")).to_have_text(clock)
            expect(page.get_by_role("status")).to_have_text("Stopped.")
        assert page.locator("img").count() == 1
