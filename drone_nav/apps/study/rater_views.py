"""The views of a rating study."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from drone_nav.apps.study.assignment import Answer
from drone_nav.apps.study.config import SCORES
from drone_nav.apps.study.participant_views import InvalidAnswerError, Page, ParticipantViews
from drone_nav.apps.web.app import create_jpeg_response

MAX_COMMENT_LENGTH = 2000
LANDMARK_CACHE_S = 3600


class RaterViews(ParticipantViews):
    def send_landmark(self, kind: str) -> ResponseReturnValue:
        if kind not in self._study.load_catalogue():
            abort(404)
        response = create_jpeg_response(self._render_landmark(kind))
        response.cache_control.max_age = LANDMARK_CACHE_S
        return response

    def _parse_answer(self) -> Answer:
        config, form = self._study.load_config(), request.form
        scores = {key: form.get(f"score-{key}", 0, int) for key in config.statements}
        flag, comment = form.get("flag", ""), form.get("comment", "").strip()
        if not set(scores.values()) <= set(SCORES) or flag not in ("", *config.flags):
            raise InvalidAnswerError("Please answer every statement.")
        if len(comment.replace("\r", "")) > MAX_COMMENT_LENGTH:
            raise InvalidAnswerError(
                f"Please keep the comment under {MAX_COMMENT_LENGTH} characters."
            )
        return Answer(scores, flag, comment)

    def _render_form(self, page: Page, error: str = "") -> str:
        instruction, arena = page.instruction, page.arena
        if page.expected_score:
            label = self._study.load_config().scale[SCORES.index(page.expected_score)]
            instruction = f"To show that you are reading, choose “{label}” for every statement."
        names = {
            landmark.kind: arena.catalogue[landmark.kind].names[0] for landmark in arena.landmarks
        }
        landmarks = [(landmark.x, landmark.y, names[landmark.kind]) for landmark in arena.landmarks]
        return render_template(
            "rate.html",
            **self._create_context(page, landmarks),
            instruction=instruction,
            landmark_names=names,
            error=error,
            max_comment_length=MAX_COMMENT_LENGTH,
        )
