"""The views of a collection study. No page or URL names a landmark, which would prime writers."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from drone_nav.apps.study.assignment import Answer
from drone_nav.apps.study.participant_views import InvalidAnswerError, Page, ParticipantViews
from drone_nav.apps.web.app import create_jpeg_response
from drone_nav.task.episode import MAX_WORDS
from drone_nav.task.scene import Landmark
from drone_nav.task.words import split_words

MAX_INSTRUCTION_LENGTH = 1000


def _sort_landmarks(page: Page) -> list[Landmark]:
    """Return the landmarks from west to east. Their stored order may reveal the route's target."""
    return sorted(page.arena.landmarks, key=lambda landmark: landmark.x)


class WriterViews(ParticipantViews):
    def send_landmark(self, rater_token: str, page_token: str, index: int) -> ResponseReturnValue:
        landmarks = _sort_landmarks(self._find_page(rater_token, page_token))
        if index >= len(landmarks):
            abort(404)
        return create_jpeg_response(self._render_landmark(landmarks[index].kind))

    def _parse_answer(self) -> Answer:
        text = request.form.get("instruction", "").replace("\r\n", "\n").strip()
        if len(text) > MAX_INSTRUCTION_LENGTH:
            raise InvalidAnswerError(
                f"That is {len(text)} characters. Please shorten it to {MAX_INSTRUCTION_LENGTH}."
            )
        if (word_count := len(split_words(text))) > MAX_WORDS:
            raise InvalidAnswerError(
                f"That is {word_count} words. Please shorten it to {MAX_WORDS}."
            )
        if not word_count:
            raise InvalidAnswerError("Please write the instruction, in words.")
        return Answer({}, comment=text)

    def _render_form(self, page: Page, error: str = "") -> str:
        landmarks = _sort_landmarks(page)
        indices_by_kind = {landmark.kind: index for index, landmark in enumerate(landmarks)}
        return render_template(
            "write.html",
            **self._create_context(page, [(landmark.x, landmark.y) for landmark in landmarks]),
            landmark_indices=indices_by_kind.values(),
            error=error,
            max_length=MAX_INSTRUCTION_LENGTH,
        )
