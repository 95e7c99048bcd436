"""The study's pages in headless Chromium. Every participant here is scripted."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from drone_nav.apps.study.collection import load_written_episodes
from drone_nav.apps.study.participants import load_participants
from drone_nav.apps.study.ratings import load_ratings
from tests.apps.browser import VIEWPORTS, capture_page, read_canvas
from tests.apps.study.loopback import DelayingProxy, MockProlific, serve_in_thread
from tests.apps.study.scripted import create_app, create_episode, write_run

pytestmark = pytest.mark.browser

FIND_BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), words = [];
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement.matches(".visually-hidden")) continue;
    for (const match of walker.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, match.index);
      range.setEnd(walker.currentNode, match.index + match[0].length);
      if (range.getClientRects().length > 1) words.push(match[0]);
    }
  }
  return words;
}"""
COUNT_TRAIL_PIXELS = """(id) => {
  const canvas = document.getElementById(id), { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const counts = { inside: 0, border: 0 };
  for (let index = 0; index < width * height; index++) {
    if (data[4 * index] !== 255 || data[4 * index + 1] !== 40) continue;
    const [x, y] = [index % width, Math.floor(index / width)];
    counts[Math.min(x, y, width - 1 - x, height - 1 - y) ? "inside" : "border"]++;
  }
  return counts;
}"""


@pytest.fixture
def page(page):
    page.emulate_media(reduced_motion="reduce")  # flights then play only on request
    return page


@pytest.fixture
def start_server():
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(serve_in_thread(app))


@pytest.fixture
def serve_study(start_server):
    """Serves a study, and returns its origin."""
    return lambda study: f"http://127.0.0.1:{start_server(create_app(study))}"


@pytest.fixture
def start_proxy(start_server):
    """Serves a study behind a `DelayingProxy`, and returns the proxy and the entry link."""

    def start(study):
        proxy = DelayingProxy(start_server(create_app(study)))
        return proxy, f"http://127.0.0.1:{start_server(proxy)}/enter/{study.entry_token}"

    return start


def check_layout(page, name):
    """Assert that the page fits each viewport, without breaking a word."""
    for viewport in reversed(VIEWPORTS.values()):
        page.set_viewport_size(viewport)
        capture_page(page, name)
        assert page.evaluate(FIND_BROKEN_WORDS) == []


def give_consent(page):
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Begin").click()
    expect(page.get_by_role("heading")).to_have_text("How it works")


def wait_for_form(page):
    expect(page.get_by_role("button", name="Save and go on")).to_be_enabled()


def read_scores(page):
    return page.eval_on_selector_all(".statement :checked", "all => all.map((e) => +e.value)")


def test_a_rater_answers_by_mouse_and_keyboard_and_keeps_unsaved_answers(
    page, create_rating_study, serve_study
):
    study = create_rating_study(items_per_rater=2, camera=True)
    link = f"{serve_study(study)}/enter/{study.entry_token}"
    page.goto(f"{link}?PROLIFIC_PID=scripted")
    check_layout(page, "consent")
    give_consent(page)
    check_layout(page, "tutorial")
    page.get_by_role("button", name="Show the first flight").click()
    wait_for_form(page)
    last_frame = read_canvas(page)
    page.get_by_label("Time in the flight").press("Home")
    assert read_canvas(page) != last_frame
    page.get_by_role("button", name="Replay").click()
    expect(page.locator("#clock")).to_have_text("3.5 s, the end")
    assert "1.5 m at the end" in page.locator("#description").text_content()
    page.keyboard.type("541")
    page.keyboard.press("Shift+Tab")
    for key in ("Shift+Tab", "Shift+Tab", "2"):  # corrects the last statement
        page.keyboard.press(key)
    check_layout(page, "rating")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Flight 2 of 2.")).to_be_visible()

    wait_for_form(page)
    page.get_by_text("Strongly agree").first.click()
    page.keyboard.type("23")
    assert read_scores(page) == [5, 2, 3]
    page.get_by_label("The instruction is unclear").check()
    page.get_by_label("Comment").press_sequentially("<i>1 or 2?</i>")
    page.reload()
    expect(page.get_by_label("Comment")).to_have_value("<i>1 or 2?</i>")
    page.goto(link)
    page.get_by_role("button", name="Save and go on").click()
    expect(page.locator("#code")).not_to_be_empty()
    ratings = load_ratings(study)
    assert [rating.score for rating in ratings] == [5, 4, 2, 5, 2, 3]
    assert (ratings[-1].flag, ratings[-1].comment) == ("unclear", "<i>1 or 2?</i>")


def test_a_page_cannot_be_answered_until_its_images_load(
    page, create_rating_study, serve_study, enrol
):
    study = create_rating_study(camera=True)
    link = serve_study(study) + enrol(study).link
    for pattern in ("**/arena.jpg", "**/views.jpg"):
        with page.route(pattern, lambda route: route.abort()):
            page.goto(link)
            expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
        page.keyboard.type("555\n")
        expect(page.get_by_role("button", name="Save and go on")).to_be_disabled()
        assert read_scores(page) == []
    check_layout(page, "load-error")
    page.get_by_role("link", name="Try again").click()
    wait_for_form(page)
    assert not load_ratings(study)


def test_a_flight_that_leaves_a_rectangular_arena_stays_in_the_picture(
    page, create_rating_study, serve_study, enrol, tmp_path
):
    arena = {"size_m": [8, 4], "landmarks": [{"kind": "Banana", "x": 6, "y": 2}]}
    positions = np.linspace((0.5, 2), (10, -1.5), 8)
    run = write_run(tmp_path / "run", [create_episode(0, arena=arena)], positions=positions)
    study = create_rating_study({"only": run})
    page.goto(serve_study(study) + enrol(study).link)
    wait_for_form(page)
    check_layout(page, "outside")
    for canvas_id in ("arena", "height"):
        counts = page.evaluate(COUNT_TRAIL_PIXELS, canvas_id)
        assert counts["inside"] > 1000 and counts["border"] == 0


def test_a_double_click_on_begin_enrols_once_over_a_slow_link(
    page, create_rating_study, start_proxy
):
    proxy, link = start_proxy(study := create_rating_study())
    page.goto(f"{link}?PROLIFIC_PID=scripted")
    page.get_by_label("I agree").check()
    box = page.get_by_role("button", name="Begin").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    assert proxy.post_forwarded.wait(60)
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page.get_by_role("heading")).to_have_text("How it works")
    assert proxy.post_count == 2 and 409 not in proxy.statuses
    assert len(load_participants(study)) == 1


def test_two_participant_ids_share_a_browser_over_a_slow_link(
    page, create_rating_study, start_proxy
):
    proxy, link = start_proxy(study := create_rating_study())
    proxy.release_post.set()
    for name in ("ann", "bob"):
        page.goto(f"{link}?participant={name}")
        give_consent(page)
    for participant in load_participants(study):
        page.goto(f"{link}?participant={participant.participant_id}", wait_until="commit")
        assert participant.token in page.url
    assert len(load_participants(study)) == 2 and 409 not in proxy.statuses


def test_a_prolific_participant_returns_with_the_code_over_a_slow_link(
    page, create_rating_study, start_proxy, start_server
):
    prolific = MockProlific()
    prolific_url = f"http://localhost:{start_server(prolific)}"  # another site than 127.0.0.1
    completion_url = f"{prolific_url}/submissions/complete?cc=C0DE"
    study = create_rating_study(items_per_rater=1, completion_url=completion_url)
    proxy, link = start_proxy(study)
    proxy.release_post.set()
    prolific.study_url = f"{link}?PROLIFIC_PID=scripted&STUDY_ID=study&SESSION_ID=session"
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def open_study():
        page.goto(prolific_url)
        page.get_by_role("link", name="Open study").click()

    open_study()
    give_consent(page)
    open_study()
    wait_for_form(page)
    page.keyboard.type("444\n")
    page.wait_for_selector("#code")
    page.wait_for_load_state()
    page.get_by_role("button", name="Copy the code").click()
    expect(page.get_by_role("status")).to_have_text("Copied C0DE")
    assert page.evaluate("navigator.clipboard.readText()") == "C0DE"
    check_layout(page, "finished")
    page.get_by_role("link", name="Return to complete").click()
    expect(page.get_by_role("heading")).to_have_text("Submission complete")
    assert prolific.submitted_codes == ["C0DE"]
    assert [(row.participant_id, row.status) for row in load_participants(study)] == [
        ("scripted", "finished")
    ]


def test_the_organisers_page_and_the_report_fit_a_phone(
    page, cli, create_rating_study, serve_study, enrol, advance_clock
):
    study = create_rating_study(raters_per_item=2)
    raters = [enrol(study, f"?PROLIFIC_PID=5f0c1d2e3a4b5c6d7e8f90a{index}") for index in range(5)]
    advance_clock(4)
    for index, rater in enumerate(raters):
        rater.answer_pages(2, score=1 + index, comment="It stopped early." * (index == 0))
    cli("study", "exclude", "study", "rater-2", "--reason", "answered implausibly quickly")
    cli("study", "erase", "study", "rater-3", "--yes")
    raters[0].answer_pages()
    origin = serve_study(study)
    page.goto(f"{origin}/organiser/{study.organiser_token}/")
    check_layout(page, "organiser")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Copy link").first.click()
    expect(page.get_by_role("status")).to_have_text(f"Copied {origin}{raters[0].link}")
    assert cli("study", "report", "study", "--out", "report")[0] == 0
    page.goto(Path("report/report.html").resolve().as_uri())
    check_layout(page, "report")


def test_a_writer_works_by_keyboard_and_keeps_a_draft(page, create_collection_study, serve_study):
    study = create_collection_study(routes_per_writer=1)
    origin = serve_study(study)
    page.goto(f"{origin}/enter/{study.entry_token}")
    for key in ("Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Show the first route").press("Enter")
    wait_for_form(page)
    last_frame, textarea = read_canvas(page), page.get_by_label("Tell the pilot")
    page.get_by_label("Time in the flight").press("Home")
    assert read_canvas(page) != last_frame
    page.keyboard.press("Tab")
    page.keyboard.insert_text("x" * 1001)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("1001 characters")
    text = '=go </textarea><b>"left"</b> é\u2028😀\nthen stop'
    textarea.fill(text)
    page.reload()
    wait_for_form(page)
    expect(textarea).to_have_value(text)
    check_layout(page, "writing")
    textarea.press("Control+Enter")
    expect(page.locator("#code")).not_to_be_empty()
    assert [episode.instruction for episode in load_written_episodes(study)] == [text]
    page.goto(f"{origin}/organiser/{study.organiser_token}/")
    check_layout(page, "writing-organiser")
