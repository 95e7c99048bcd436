"""The console, in headless Chromium."""

import json
import re
from threading import Thread

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

import drone_nav
from tests.apps.browser import capture_page, read_canvas

pytestmark = [pytest.mark.browser, pytest.mark.shipped_model]


@pytest.fixture
def server(create_console, page):
    """A server on loopback, with its page open. Replacing its `app` emulates a restart."""
    server = make_server("127.0.0.1", 0, create_console(), threaded=True)
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    page.goto(f"http://127.0.0.1:{server.port}/")
    yield server
    server.shutdown()


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def set_field(page, label, value):
    page.get_by_label(label, exact=True).fill(str(value))
    page.get_by_label(label, exact=True).press("Tab")


def fly_instruction(page, instruction, button="Fly from the start"):
    """Fly `instruction`, and wait for the end of its event stream."""
    set_field(page, "Instruction", instruction)
    click_button(page, button)
    expect(page.get_by_role("button", name="Fly from the start")).to_be_enabled()


def scrub_to(page, key):
    """`key` is "Home" or "End". The opposite key goes first, so that the slider moves."""
    for pressed in ("Home" if key == "End" else "End", key):
        page.get_by_label("Time in the flight").press(pressed)


def to_page_point(page, x, y):
    """Return the page coordinates of a point in the default arena."""
    box = page.locator("#arena").bounding_box()
    return box["x"] + box["width"] * (x + 0.2) / 5.1, box["y"] + box["height"] * (4.9 - y) / 5.1


def download_scene(page):
    with page.expect_download() as download:
        click_button(page, "Save scene")
    return drone_nav.read_scene(download.value.path())


def upload_scene(page, text):
    file = {"name": "mine.json", "mimeType": "application/json", "buffer": text.encode()}
    page.locator("#file").set_input_files(file)


def test_flight_shows_its_plan_and_fits_a_laptop_and_a_phone(page, server):
    page.set_viewport_size({"width": 1366, "height": 650})
    fly_instruction(page, "go to the banana, then climb to 1.5 m")
    current_step = page.locator("#plan [aria-current]")
    scrub_to(page, "Home")
    expect(current_step).to_contain_text("go to 0.6 m before the banana")
    expect(page.get_by_role("status")).to_have_text("In flight.")
    first_frame = read_canvas(page)
    scrub_to(page, "End")
    expect(current_step).to_contain_text("go to a height of 1.5 m")
    expect(page.get_by_role("status")).to_have_text("Stopped.")
    assert read_canvas(page) != first_frame
    for selector in ("#time", "#plan", "#height-profile", "#perception"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
    capture_page(page, "console")
    page.set_viewport_size({"width": 375, "height": 720})
    capture_page(page, "console")


def test_status_describes_only_the_latest_action(page, server):
    status = page.get_by_role("status")
    fly_instruction(page, "go to the windmill")
    scrub_to(page, "End")
    expect(status).to_contain_text("Gave up")
    fly_instruction(page, "wait 1 second", "Fly on from here")
    expect(status).to_have_text("Stopped.")
    expect(status).not_to_have_class("error")

    click_button(page, "Replay")
    fly_instruction(page, "go to the banana, then <b>photograph</b> it")
    expect(status).to_contain_text("Refused")
    expect(status.locator("mark")).to_have_text("<b>photograph</b> it")
    expect(status.locator("q")).to_have_text("go to the banana, then <b>photograph</b> it")
    expect(page.get_by_label("Time in the flight")).to_be_enabled()
    capture_page(page, "console-refusal")

    scene = json.dumps({"arena": {"landmarks": []}, "start": {"x": 3, "y": 3, "yaw_deg": 0}})
    upload_scene(page, scene.replace('"x": 3', '"x": 3, "x": 2'))
    expect(status).to_have_text("mine.json, line 1: not valid JSON: 'x' is set twice")
    upload_scene(page, scene)
    expect(status).to_contain_text("Drag the landmarks")


def test_enter_after_scrubbing_flies_on_from_that_moment(page, server):
    fly_instruction(page, "climb to 1.5 m")
    scrub_to(page, "End")
    slider = page.get_by_label("Time in the flight")
    slider.press("ArrowLeft")
    page.get_by_label("Instruction", exact=True).fill("wait 1 second")
    page.get_by_label("Instruction", exact=True).press("Enter")
    expect(page.locator("#plan")).to_contain_text("wait 1 s")
    scrub_to(page, "Home")
    expect(page.locator("#plan")).to_contain_text("go to a height of 1.5 m")


def test_lost_server_and_lost_map_are_explained(page, server, create_console):
    status = page.get_by_role("status")
    fly_instruction(page, "wait 1 second")
    server.app = create_console()
    fly_instruction(page, "land", "Fly on from here")
    expect(status).to_contain_text("no longer has the map")
    page.route("**/fly", lambda route: route.abort())
    fly_instruction(page, "land")
    expect(status).to_contain_text("server is not responding")


def test_click_selects_drag_moves_and_undo_restores_the_flight(page, server):
    fly_instruction(page, "wait 1 second")
    slider, x_field = page.get_by_label("Time in the flight"), page.get_by_label("x", exact=True)
    x, y = to_page_point(page, 2.45, 1.6)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 1, y + 1)
    page.mouse.up()
    expect(x_field).to_have_value("2.2")
    expect(slider).to_be_enabled()

    page.mouse.down()
    page.mouse.move(*to_page_point(page, 2.95, 1.3), steps=4)
    page.mouse.up()
    assert download_scene(page).arena.landmarks[0].xy == pytest.approx([2.7, 1.3], abs=0.03)
    expect(slider).to_be_disabled()

    click_button(page, "Undo")
    assert download_scene(page).arena.landmarks[0].xy == pytest.approx([2.2, 1.6])
    expect(slider).to_be_enabled()


def test_edited_scene_survives_a_reload_and_is_saved(page, server):
    for label, value in {"Arena width": 9, "Arena length": 3.5, "Start height": 1.2}.items():
        set_field(page, label, value)
    set_field(page, "Arena width", 31)
    expect(page.get_by_role("status")).to_have_text("Arena width must be a number from 3 to 30.")
    page.get_by_label("Kind of landmark").select_option("LpPine")
    click_button(page, "Add")
    click_button(page, "Add")
    set_field(page, "y", 0)
    expect(page.locator("#selection option:checked")).to_have_text("tree 2")
    capture_page(page, "console-editor")

    page.reload()

    scene = download_scene(page)
    assert (scene.arena.size_m, scene.start.z) == ((9, 3.5), 1.2)
    assert [landmark.kind for landmark in scene.arena.landmarks[-2:]] == ["LpPine"] * 2
    assert (scene.arena.landmarks[1].y, scene.arena.landmarks[-1].y) == (3.5, 0)
    box = page.locator("#arena").bounding_box()
    assert box["width"] / box["height"] == pytest.approx(9.4 / 3.9, abs=0.02)


def test_label_of_a_landmark_at_the_south_fence_is_inside_the_canvas(page, server):
    page.evaluate(
        """() => {
          window.rows = {};
          CanvasRenderingContext2D.prototype.fillText = (text, x, y) => (rows[text] = y);
        }"""
    )
    page.get_by_label("Selected object").select_option("banana")
    set_field(page, "y", 0)
    assert 0 < page.evaluate("rows.banana") < page.evaluate("arena.height") - 12


def test_cancel_ends_a_long_flight(page, server):
    set_field(page, "Instruction", "wait 30 minutes")
    click_button(page, "Fly from the start")
    expect(page.locator("#plan")).to_contain_text("wait 1800 s")
    click_button(page, "Cancel")
    expect(page.get_by_role("status")).to_have_text("The flight was interrupted.")
    fly_instruction(page, "wait 1 second")
    expect(page.get_by_role("status")).to_have_text("Stopped.")


@pytest.mark.slow
def test_serve_command_flies_the_mock_airsim_server(page, serve, web_server):
    page.goto(web_server("serve", "--port", 0, "--vehicle", serve().url)[1])
    fly_instruction(page, "go to the mushroom")
    scrub_to(page, "End")
    expect(page.get_by_role("status")).to_have_text("Stopped.")
    expect(page.locator("#plan mark")).to_have_text(
        re.compile(r"at \((0\.9|1\.[01]), (2\.9|3\.[01])\)")
    )
