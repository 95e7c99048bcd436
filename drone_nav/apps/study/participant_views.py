"""The views that raters and writers share. No response names a system, an episode or an item."""

import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from flask import abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from PIL import Image

from drone_nav.apps.study import assignment
from drone_nav.apps.study.database import Study
from drone_nav.apps.web.app import create_jpeg_response
from drone_nav.assets.catalogue import Catalogue
from drone_nav.task.scene import Arena
from drone_nav.task.world import PERIOD_S, World
from drone_nav.viz.overhead import MARGIN_M

OVERHEAD_PX, MAX_CAMERA_FRAMES = 800, 800


class SceneRenderer(Protocol):
    def render_overhead(self, arena: Arena, side_px: int, margin_m: float) -> Image.Image: ...

    def render_landmark(self, kind: str, catalogue: Catalogue) -> Image.Image: ...

    def render_camera_frames(self, arena: Arena, poses: list[list[float]]) -> Image.Image:
        """Return the onboard view at each of `poses`, stacked vertically."""


class Page(NamedTuple):
    rater: sqlite3.Row
    token: str
    expected_score: int | None
    """The score that the page asks for, if it is an attention check."""
    instruction: str
    arena: Arena
    poses: list[list[float]]


class InvalidAnswerError(ValueError):
    """Its message is shown to the participant, above the submitted form."""


class ParticipantViews(ABC):
    def __init__(self, study: Study, renderer: SceneRenderer) -> None:
        self._study, self._renderer = study, renderer
        # A study's landmark classes can be added to but never changed, so the kind is the key.
        self._render_landmark = lru_cache(maxsize=None)(
            lambda kind: renderer.render_landmark(kind, study.load_catalogue())
        )

    @abstractmethod
    def _render_form(self, page: Page, error: str = "") -> str: ...

    @abstractmethod
    def _parse_answer(self) -> assignment.Answer:
        """Return the answer in the submitted form, or raise `InvalidAnswerError`."""

    def show_tutorial(self, rater_token: str) -> ResponseReturnValue:
        rater = self._find_rater(rater_token)
        if assignment.assign_page(self._study, rater["id"]) is None:
            return self.redirect_to_page(rater_token)
        return render_template(
            "tutorial.html", progress=assignment.get_progress(self._study, rater)
        )

    def show_page(self, rater_token: str) -> ResponseReturnValue:
        """Show the participant's open page, or the completion code."""
        if page_token := assignment.assign_page(self._study, self._find_rater(rater_token)["id"]):
            return self._render_form(self._find_page(rater_token, page_token))
        rater = self._find_rater(rater_token)
        query = "SELECT 1 FROM pages WHERE rater = ? AND state = 'done'"
        has_answered = bool(self._study.fetch_rows(query, rater["id"]))
        return render_template("finished.html", code=rater["code"], has_answered=has_answered)

    def redirect_to_page(self, rater_token: str, **_: str) -> ResponseReturnValue:
        """Also serves a form's URL, which stays in the address bar after an invalid answer."""
        return redirect(url_for("show_page", rater_token=rater_token), 303)

    def submit_answer(self, rater_token: str, page_token: str) -> ResponseReturnValue:
        page = self._find_page(rater_token, page_token)
        try:
            assignment.submit_answer(self._study, page_token, self._parse_answer())
        except InvalidAnswerError as error:
            return self._render_form(page, str(error)), 400
        return self.redirect_to_page(rater_token)

    def send_overhead(self, rater_token: str, page_token: str) -> ResponseReturnValue:
        arena = self._find_page(rater_token, page_token).arena
        return create_jpeg_response(self._renderer.render_overhead(arena, OVERHEAD_PX, MARGIN_M))

    def send_camera_frames(self, rater_token: str, page_token: str) -> ResponseReturnValue:
        page = self._find_page(rater_token, page_token)
        if not self._study.load_config().camera:
            abort(404)
        poses = page.poses[:MAX_CAMERA_FRAMES]
        return create_jpeg_response(self._renderer.render_camera_frames(page.arena, poses))

    def _find_rater(self, token: str) -> sqlite3.Row:
        rows: list[sqlite3.Row] = self._study.fetch_rows(
            "SELECT * FROM raters WHERE token = ?", token
        )
        return rows[0] if rows else abort(404)

    def _find_page(self, rater_token: str, page_token: str) -> Page:
        rater = self._find_rater(rater_token)
        rows = self._study.fetch_rows(
            """SELECT expected, instruction, arena, poses FROM pages
               JOIN items ON item = items.id JOIN episodes ON episode = episodes.id
               WHERE token = ? AND rater = ?""",
            *(page_token, rater["id"]),
        )
        expected_score, instruction, arena, poses = rows[0] if rows else abort(404)
        arena = self._study.parse_arena(arena)
        return Page(rater, page_token, expected_score, instruction, arena, json.loads(poses))

    def _create_context(self, page: Page, landmarks: Sequence[object]) -> dict[str, Any]:
        """Return the template variables that play back `page`. `landmarks` go to its script."""
        return {
            "tokens": {"rater_token": page.rater["token"], "page_token": page.token},
            "progress": assignment.get_progress(self._study, page.rater),
            "flight": {
                "extent": page.arena.extent_m.tolist(),
                "ceiling": page.arena.height_m,
                "margin": MARGIN_M,
                "period": PERIOD_S,
                "fov": World().camera.fov_deg,
                "poses": page.poses,
                "landmarks": landmarks,
            },
        }
