"""The organiser's page and its downloads."""

from collections.abc import Callable
from functools import partial

import flask
from flask import abort, render_template
from flask.typing import ResponseReturnValue

from drone_nav.apps.study.amendments import load_config_versions
from drone_nav.apps.study.collection import EXPORT_FILE, load_written_episodes
from drone_nav.apps.study.database import Study
from drone_nav.apps.study.entry_view import check_secret
from drone_nav.apps.study.participants import format_participants_csv, load_participants
from drone_nav.apps.study.ratings import format_ratings_csv, load_ratings
from drone_nav.assets.stored_catalogue import LANDMARKS_FILE, serialize_classes

RECENT_INSTRUCTION_COUNT = 50
MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "jsonl": "application/jsonl"}


class OrganiserViews:
    def __init__(self, study: Study) -> None:
        self._study = study

    def show_progress(self, organiser_token: str) -> ResponseReturnValue:
        study = self._study
        check_secret(organiser_token, study.organiser_token)
        systems = study.fetch_rows(
            """SELECT system, count(*) AS item_count, total(answer_count) AS answer_count,
                   total(answer_count >= ?) AS complete_count
               FROM items LEFT JOIN (
                   SELECT item, count(*) AS answer_count FROM pages JOIN raters ON rater = id
                   WHERE state = 'done' AND expected IS NULL AND NOT excluded GROUP BY item
               ) ON item = id GROUP BY system""",
            study.load_config().raters_per_item,
        )
        return render_template(
            "organiser.html",
            systems=systems,
            participants=load_participants(study),
            versions=load_config_versions(study),
            recent_episodes=load_written_episodes(study, RECENT_INSTRUCTION_COUNT),
            downloads=self._list_downloads(),
        )

    def send_download(self, organiser_token: str, name: str) -> ResponseReturnValue:
        check_secret(organiser_token, self._study.organiser_token)
        _, format_file = self._list_downloads().get(name) or abort(404)
        return flask.Response(format_file(), mimetype=MEDIA_TYPES[name.rpartition(".")[2]])

    def _format_answers(self, excluded: bool = False) -> str:
        if not self._study.is_collection:
            return format_ratings_csv(load_ratings(self._study, excluded))
        episodes = load_written_episodes(self._study, excluded=excluded)
        return "".join(f"{episode.model_dump_json(exclude_none=True)}\n" for episode in episodes)

    def _list_downloads(self) -> dict[str, tuple[str, Callable[[], str]]]:
        """Return each download's title and a function that formats it, by file name."""
        study = self._study
        name, noun = (
            (EXPORT_FILE, "episodes") if study.is_collection else ("ratings.csv", "ratings")
        )
        downloads: dict[str, tuple[str, Callable[[], str]]] = {
            name: (noun, self._format_answers),
            f"excluded_{name}": (f"excluded {noun}", partial(self._format_answers, excluded=True)),
            "participants.csv": (
                "participants, for payment",
                partial(format_participants_csv, study),
            ),
        }
        if study.is_collection and (classes := study.load_catalogue().custom):
            downloads[LANDMARKS_FILE] = ("custom landmarks", partial(serialize_classes, classes))
        return downloads
