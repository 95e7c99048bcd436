"""The ratings in a study."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from drone_nav.apps.study.database import Study
from drone_nav.io.spreadsheet import format_csv


class Rating(NamedTuple):
    """One rater's score for one statement about one flight."""

    rater: str
    episode: str
    system: str
    statement: str
    score: int
    flag: str = ""
    """The problem that the rater reported with the instruction, or "" for none."""
    comment: str = ""
    instruction: str = ""
    """The episode's text, or "" if it is unknown."""


def load_ratings(study: Study, excluded: bool = False) -> list[Rating]:
    """Return the ratings that count or, with `excluded`, those of excluded raters.

    Attention checks are omitted.
    """
    pages = study.fetch_rows(
        """SELECT rater, episode, system, scores, flag, comment, instruction FROM pages
           JOIN items ON item = items.id JOIN episodes ON episode = episodes.id
           JOIN raters ON rater = raters.id
           WHERE state = 'done' AND expected IS NULL AND excluded = ? ORDER BY done_at""",
        excluded,
    )
    return [
        Rating(study.format_pseudonym(rater_id), episode, system, statement, score, *texts)
        for rater_id, episode, system, scores, *texts in pages
        for statement, score in json.loads(scores).items()
    ]


def format_ratings_csv(ratings: Iterable[Rating]) -> str:
    """Return CSV text. Its `flagged` column makes it readable without the study's flag keys."""
    rows = ((*rating, "yes" if rating.flag else "no") for rating in ratings)
    return format_csv((*Rating._fields, "flagged"), rows)
