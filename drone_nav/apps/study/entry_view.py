"""The entry link: consent, enrolment, and resuming in the same browser.

The consent page issues the participant's token, in its form and in a cookie, before enrolment.
A repeated submission, or one whose response was lost, therefore finds the same participant.
"""

import hmac
import json
import re

import flask
from flask import abort, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from drone_nav.apps.study import assignment
from drone_nav.apps.study.amendments import load_config_versions
from drone_nav.apps.study.database import TOKEN_PATTERN, Study, generate_token

PARTICIPANT_PARAMETERS = ("PROLIFIC_PID", "workerId", "participant")
MAX_PARTICIPANT_ID_LENGTH = 100
COOKIE_NAME, COOKIE_LIFETIME_S, MAX_COOKIE_TOKENS = "rater", 30 * 86400, 100
"""The cookie lists the tokens used in this browser, most recent first."""
MTURK_PREVIEW_ID = "ASSIGNMENT_ID_NOT_AVAILABLE"
_PLACEHOLDER = re.compile(r"\$?\{.*\}")


def check_secret(actual: str, expected: str) -> None:
    """Respond with 404 unless the secrets are equal."""
    if not hmac.compare_digest(actual.encode(), expected.encode()):
        abort(404)


def _parse_participant_id() -> str | None:
    """Return the id in the URL. An unexpanded one, such as {{%PROLIFIC_PID%}}, is ignored."""
    values = (request.args.get(name, "").strip() for name in PARTICIPANT_PARAMETERS)
    participant_id = next((id_ for id_ in values if id_ and not _PLACEHOLDER.fullmatch(id_)), None)
    if len(participant_id or "") > MAX_PARTICIPANT_ID_LENGTH:
        abort(400, f"A participant id has at most {MAX_PARTICIPANT_ID_LENGTH} characters.")
    return participant_id


class EntryView:
    def __init__(self, study: Study, is_https: bool) -> None:
        self._study, self._is_https = study, is_https

    def enter_study(self, entry_token: str) -> ResponseReturnValue:
        check_secret(entry_token, self._study.entry_token)
        participant_id = _parse_participant_id()
        texts = f"{request.form.get('token', '')}.{request.cookies.get(COOKIE_NAME, '')}"
        tokens = re.findall(TOKEN_PATTERN, texts)
        rows = self._study.fetch_rows(
            """SELECT token, participant = ? COLLATE NOCASE AS has_id
               FROM json_each(?) JOIN raters ON token = value ORDER BY key""",
            *(participant_id, json.dumps(tokens)),
        )
        enrolled_tokens = [row["token"] for row in rows]
        if participant_id:
            own_tokens = [row["token"] for row in rows if row["has_id"]]
        elif "token" in request.form or "new" in request.args:
            own_tokens = [token for token in enrolled_tokens if token == request.form.get("token")]
        else:
            own_tokens = enrolled_tokens

        if own_tokens:
            token = own_tokens[0]
            response = self._redirect_participant(token)
        elif request.form.get("consent"):
            token = next((t for t in tokens if t not in enrolled_tokens), None) or generate_token()
            response = self._accept_consent(token, participant_id)
        else:
            token = generate_token()
            response = self._show_consent(token, participant_id)
        return self._set_cookie(make_response(response), [token, *enrolled_tokens])

    def _show_consent(
        self, token: str, participant_id: str | None, has_changed: bool = False
    ) -> ResponseReturnValue:
        if assignment.is_participant_enrolled(self._study, participant_id):
            return render_template("already_enrolled.html"), 409
        if assignment.is_full(self._study):
            return render_template("full.html")
        return render_template(
            "consent.html",
            token=token,
            version=load_config_versions(self._study)[-1],
            has_changed=has_changed,
            is_preview=request.args.get("assignmentId") == MTURK_PREVIEW_ID,
        )

    def _accept_consent(self, token: str, participant_id: str | None) -> ResponseReturnValue:
        """Enrol the participant, unless the consent text was amended after it was shown."""
        versions = load_config_versions(self._study)
        current = versions[-1]
        number = request.form.get("version", current.number, int)
        if (number, current.config.consent) not in ((v.number, v.config.consent) for v in versions):
            return self._show_consent(token, participant_id, has_changed=True)
        if not assignment.enrol_participant(self._study, token, participant_id, current.number):
            return render_template("already_enrolled.html"), 409
        return self._redirect_participant(token)

    def _redirect_participant(self, token: str) -> ResponseReturnValue:
        endpoint = "show_tutorial" if request.method == "POST" else "show_page"
        return redirect(url_for(endpoint, rater_token=token), 303)

    def _set_cookie(self, response: flask.Response, tokens: list[str]) -> flask.Response:
        response.set_cookie(
            COOKIE_NAME,
            ".".join(list(dict.fromkeys(tokens))[:MAX_COOKIE_TOKENS]),
            COOKIE_LIFETIME_S,
            path=url_for("enter_study", entry_token=self._study.entry_token),
            secure=self._is_https,
            httponly=True,
            samesite="Lax",
        )
        return response
