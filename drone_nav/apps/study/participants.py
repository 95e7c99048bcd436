"""Listing, excluding, restoring and erasing a study's raters or writers."""

import time
from datetime import UTC, datetime
from typing import Any, NamedTuple

from drone_nav.apps.study.amendments import load_config_versions
from drone_nav.apps.study.assignment import set_exclusion, update_loads
from drone_nav.apps.study.database import Study
from drone_nav.errors import InputError
from drone_nav.io.spreadsheet import format_csv


class Participant(NamedTuple):
    """Times are Unix times. An erased participant has only `id`, `pseudonym` and `status`."""

    id: int
    token: str | None
    pseudonym: str
    participant_id: str | None
    status: str
    code: str | None
    """The completion code, once the participant has finished."""
    answer_count: int
    """Without attention checks."""
    failed_check_count: int
    minutes: float
    """The time on answered pages, each capped at `abandoned_after_minutes`."""
    consented_at: float | None
    finished_at: float | None
    exclusion_reason: str | None
    consent_version: int | None

    @property
    def label(self) -> str:
        return self.pseudonym + (f" ({self.participant_id})" if self.participant_id else "")


def format_time(unix_time: float | None) -> str:
    if unix_time is None:
        return ""
    return datetime.fromtimestamp(unix_time, UTC).strftime("%Y-%m-%d %H:%M")


def _get_status(row: Any, timeout_s: float) -> str:
    if row["erased"]:
        return "erased"
    if row["excluded"]:
        return "excluded"
    if row["finished_at"] is not None:
        return "finished" if row["has_answered"] else "no work"
    return "in progress" if time.time() < row["last_active_at"] + timeout_s else "inactive"


def load_participants(study: Study) -> list[Participant]:
    timeout_s = 60 * study.load_config().abandoned_after_minutes
    rows = study.fetch_rows(
        """SELECT raters.*, count(done_at) > 0 AS has_answered,
               count(done_at) FILTER (WHERE expected IS NULL) AS answer_count,
               total(min(done_at - opened_at, ?)) / 60 AS minutes,
               coalesce(max(coalesce(done_at, opened_at)), consented_at) AS last_active_at
           FROM raters LEFT JOIN pages ON rater = id GROUP BY id ORDER BY id""",
        timeout_s,
    )
    return [
        Participant(
            id=row["id"],
            token=row["token"],
            pseudonym=study.format_pseudonym(row["id"]),
            participant_id=row["participant"],
            status=_get_status(row, timeout_s),
            code=None if row["finished_at"] is None else row["code"],
            answer_count=row["answer_count"],
            failed_check_count=row["failures"],
            minutes=round(row["minutes"], 1),
            consented_at=row["consented_at"],
            finished_at=row["finished_at"],
            exclusion_reason=row["exclusion_reason"],
            consent_version=row["consent_version"],
        )
        for row in rows
    ]


def format_participants_csv(study: Study) -> str:
    """Return a table for payment, with the consent text that each participant accepted."""
    participants = load_participants(study)
    versions = {version.number: version.config for version in load_config_versions(study)}
    header = (
        *("pseudonym", "participant", "status", "code", "answers", "failed_checks", "minutes"),
        *("started_utc", "finished_utc", "exclusion_reason", "consent_version", "consent"),
    )
    rows = (
        (
            *(row.pseudonym, row.participant_id, row.status, row.code, row.answer_count),
            *(row.failed_check_count, row.minutes),
            *(format_time(row.consented_at), format_time(row.finished_at), row.exclusion_reason),
            *(row.consent_version, row.consent_version and versions[row.consent_version].consent),
        )
        for row in participants
    )
    return format_csv(header, rows)


def find_participant(study: Study, name: str) -> Participant:
    """Return the participant whose pseudonym, id, completion code or personal link is `name`."""
    folded_name, url_segments = name.strip().casefold(), name.strip().split("/")
    matches = [
        row
        for row in load_participants(study)
        if row.token in url_segments
        or folded_name
        in (key.casefold() for key in (row.pseudonym, row.participant_id, row.code) if key)
    ]
    if not matches:
        raise InputError(
            f"participant {name!r}: not in {study.path.parent}; "
            "`drone-nav study participants` lists them"
        )
    if len(matches) > 1:
        raise InputError(
            f"participant {name!r}: matches {matches[0].label} and {matches[1].label}; "
            "give the personal link from the organiser's page"
        )
    if matches[0].status == "erased":
        raise InputError(f"participant {name!r}: has been erased")
    return matches[0]


def exclude_participant(study: Study, participant: Participant, reason: str) -> None:
    """Leave the participant's answers out of the results, and return their items to the pool."""
    with study.begin_transaction():
        set_exclusion(study, participant.id, reason)


def restore_participant(study: Study, participant: Participant) -> None:
    """Count an excluded participant's answers again."""
    if participant.status != "excluded":
        raise InputError(f"participant {participant.label}: is not excluded")
    with study.begin_transaction():
        set_exclusion(study, participant.id, None)


def erase_participant(study: Study, participant: Participant) -> None:
    """Remove the participant's data from the database file, and return their items to the pool.

    An empty row remains, so that the pseudonym is not reused and reports can count the erasure.
    """
    # Format 1 did not overwrite freed space, which may hold copies of the rows. Compacting first
    # means that a failure, such as a full disk, leaves the participant in place for a retry.
    study.fetch_rows("VACUUM")
    with study.begin_transaction():
        pages = study.fetch_rows("DELETE FROM pages WHERE rater = ? RETURNING item", participant.id)
        query = "REPLACE INTO raters (id, erased, consent_version) VALUES (?, 1, NULL)"
        study.fetch_rows(query, participant.id)
        update_loads(study, pages)
    study.fetch_rows("VACUUM")  # rebalancing a B-tree can leave stale copies in its pages
