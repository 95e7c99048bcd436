"""Enrolling participants, assigning items to them, and storing their answers.

A page is one assignment of an item, or of an attention check, to a rater.
"""

import json
import secrets
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from drone_nav.apps.study.config import StudyConfig
from drone_nav.apps.study.database import Study, generate_token
from drone_nav.apps.study.schema import FAILED_CHECKS_REASON

CHECK_SCORES = (1, 2, 4)
"""The scores that attention checks ask for. Inattentive raters tend to give 3 or 5."""
_INSTRUCTION = "coalesce(nullif(instruction, ''), episodes.id)"
"""SQL for what must not repeat on consecutive pages. A route has no instruction."""


class Answer(NamedTuple):
    scores: dict[str, int]
    flag: str = ""
    comment: str = ""


class Progress(NamedTuple):
    """Both counts include attention checks."""

    page_number: int
    page_count: int


def update_loads(study: Study, pages: Iterable[sqlite3.Row]) -> None:
    """Recount the load of the items of `pages`, inside the caller's transaction."""
    study.fetch_rows(
        """UPDATE items SET lot = random(), load = (
               SELECT count(*) FROM pages JOIN raters ON rater = raters.id
               WHERE item = items.id AND state != 'abandoned' AND expected IS NULL AND NOT excluded
           ) WHERE id IN (SELECT value FROM json_each(?))""",
        json.dumps([page["item"] for page in pages]),
    )


def set_exclusion(study: Study, rater_id: int, reason: str | None) -> None:
    """Exclude a rater, or restore one if `reason` is None, inside the caller's transaction."""
    query = "UPDATE raters SET excluded = ?, exclusion_reason = ? WHERE id = ?"
    study.fetch_rows(query, reason is not None, reason, rater_id)
    query = "UPDATE pages SET state = 'abandoned' WHERE rater = ? AND state = 'open'"
    study.fetch_rows(query, rater_id)
    update_loads(study, study.fetch_rows("SELECT item FROM pages WHERE rater = ?", rater_id))


def _abandon_expired_pages(study: Study, config: StudyConfig) -> None:
    expired_pages = study.fetch_rows(
        """UPDATE pages SET state = 'abandoned' WHERE state = 'open' AND opened_at < ?
           RETURNING item""",
        time.time() - 60 * config.abandoned_after_minutes,
    )
    update_loads(study, expired_pages)


def _fetch_pages(study: Study, rater_id: int) -> list[sqlite3.Row]:
    """Return the rater's answered pages in order, followed by the open page if there is one."""
    return study.fetch_rows(
        f"""SELECT token, item, state, expected, {_INSTRUCTION} AS instruction FROM pages
            JOIN items ON item = items.id JOIN episodes ON episode = episodes.id
            WHERE rater = ? AND state != 'abandoned' ORDER BY done_at NULLS LAST""",
        rater_id,
    )


def _fetch_available_items(
    study: Study,
    config: StudyConfig,
    rater_id: int | None,
    limit: int,
    skipped_instruction: str = "",
) -> list[sqlite3.Row]:
    """Return up to `limit` items that need a rater and are new to this one, lowest load first."""
    return study.fetch_rows(
        f"""SELECT items.id, {_INSTRUCTION} AS instruction
            FROM items JOIN episodes ON episode = episodes.id
            WHERE load < ? AND {_INSTRUCTION} != ? AND items.id NOT IN (
                SELECT item FROM pages WHERE rater = ? AND state != 'abandoned' AND expected IS NULL
            ) ORDER BY load, lot LIMIT ?""",
        *(config.raters_per_item, skipped_instruction, rater_id, max(limit, 0)),
    )


def _select_item(
    study: Study, config: StudyConfig, rater_id: int, rated_pages: list[sqlite3.Row]
) -> int | None:
    """Return the id of the rater's next item, whose instruction differs from the previous one."""
    if (quota := config.items_per_rater - len(rated_pages)) <= 0:
        return None
    previous = rated_pages[-1]["instruction"] if rated_pages else ""
    if not study.fetch_rows(f"SELECT 1 FROM episodes WHERE {_INSTRUCTION} != ? LIMIT 1", previous):
        previous = ""  # the study has only one instruction
    if not (items := _fetch_available_items(study, config, rater_id, quota + 1, previous)):
        return None
    # If the rater can take every remaining item, a majority instruction must not be left to last.
    ((commonest, count),) = Counter(item["instruction"] for item in items).most_common(1)
    if len(items) <= quota and 2 * count > len(items):
        items = [item for item in items if item["instruction"] == commonest]
    return int(items[0]["id"])


def _has_check_before(config: StudyConfig, rater: sqlite3.Row, item_index: int) -> bool:
    return config.check_every > 0 and (item_index - rater["check_offset"]) % config.check_every == 0


def _assign_page(study: Study, rater_id: int) -> str | None:
    (rater,) = study.fetch_rows("SELECT * FROM raters WHERE id = ?", rater_id)
    if rater["finished_at"] is not None or rater["erased"]:
        return None
    pages = _fetch_pages(study, rater_id)
    if pages and pages[-1]["state"] == "open":
        return str(pages[-1]["token"])
    config = study.load_config()
    _abandon_expired_pages(study, config)
    rated_pages = [page for page in pages if page["expected"] is None]
    item_id = None if rater["excluded"] else _select_item(study, config, rater_id, rated_pages)
    if item_id is None:
        query = "UPDATE raters SET finished_at = ?, code = coalesce(?, code) WHERE id = ?"
        study.fetch_rows(query, time.time(), config.shared_code, rater_id)
        return None
    expected_score = None
    if _has_check_before(config, rater, len(rated_pages)) and not (pages and pages[-1]["expected"]):
        expected_score = secrets.choice(CHECK_SCORES)
        ((item_id,),) = study.fetch_rows("SELECT 1 + abs(random()) % max(id) FROM items")
    new_pages = study.fetch_rows(
        """INSERT INTO pages (token, rater, item, expected, opened_at) VALUES (?, ?, ?, ?, ?)
           RETURNING token, item""",
        *(generate_token(), rater_id, item_id, expected_score, time.time()),
    )
    update_loads(study, new_pages)
    return str(new_pages[0]["token"])


def assign_page(study: Study, rater_id: int) -> str | None:
    """Return the token of the rater's open page, opening one if necessary.

    None means that the rater has finished, which is permanent and fixes the completion code.
    """
    with study.begin_transaction():
        return _assign_page(study, rater_id)


def get_progress(study: Study, rater: sqlite3.Row) -> Progress:
    """Return the number of the rater's open page, and the total if no item is taken meanwhile."""
    config, pages = study.load_config(), _fetch_pages(study, rater["id"])
    item_count = sum(page["expected"] is None for page in pages)
    items = _fetch_available_items(study, config, rater["id"], config.items_per_rater - item_count)
    first_unchecked = item_count + bool(pages and pages[-1]["expected"])
    indices = range(first_unchecked, item_count + len(items))
    check_count = sum(_has_check_before(config, rater, index) for index in indices)
    return Progress(len(pages), len(pages) + len(items) + check_count)


def is_full(study: Study) -> bool:
    """Return whether a new participant would get no item."""
    with study.begin_transaction():
        config = study.load_config()
        _abandon_expired_pages(study, config)
        return not _fetch_available_items(study, config, None, 1)


def is_participant_enrolled(study: Study, participant_id: str | None) -> bool:
    query = "SELECT 1 FROM raters WHERE participant = ? COLLATE NOCASE"
    return bool(study.fetch_rows(query, participant_id))


def enrol_participant(
    study: Study, token: str, participant_id: str | None, consent_version: int
) -> bool:
    """Enrol a participant under `token` and reserve a first page. Repeating a call is harmless.

    Returns False if `participant_id` is enrolled under another token.
    """
    with study.begin_transaction():
        if study.fetch_rows("SELECT 1 FROM raters WHERE token = ?", token):
            return True
        if is_participant_enrolled(study, participant_id):
            return False
        config = study.load_config()
        check_offset = secrets.randbelow(min(config.check_every or 1, config.items_per_rater))
        code = secrets.token_hex(4).upper()
        ((rater_id,),) = study.fetch_rows(
            """INSERT INTO raters (token, participant, code, consented_at, consent_version,
                   check_offset) VALUES (?, ?, ?, ?, ?, ?) RETURNING id""",
            *(token, participant_id, code, time.time(), consent_version, check_offset),
        )
        _assign_page(study, rater_id)
        return True


def submit_answer(study: Study, page_token: str, answer: Answer) -> None:
    """Store `answer` unless the rater has already answered that item, and assign the next page.

    An abandoned page may still be answered. Failing too many checks excludes the rater.
    """
    with study.begin_transaction():
        # An abandoned item may have been assigned to the same rater again, on another page.
        pages = study.fetch_rows(
            """SELECT other.* FROM pages AS submitted JOIN pages AS other USING (rater, item)
               WHERE submitted.token = ? AND (other.token = submitted.token
                   OR other.expected IS NULL AND submitted.expected IS NULL)
               ORDER BY other.state = 'abandoned' LIMIT 1""",
            page_token,
        )
        if not pages or (page := pages[0])["state"] == "done":
            return
        study.fetch_rows(
            """UPDATE pages SET state = 'done', done_at = ?, scores = ?, flag = ?, comment = ?
               WHERE token = ?""",
            *(time.time(), json.dumps(answer.scores), answer.flag, answer.comment, page["token"]),
        )
        update_loads(study, pages)
        if page["expected"] is not None and set(answer.scores.values()) != {page["expected"]}:
            ((failure_count, is_excluded),) = study.fetch_rows(
                """UPDATE raters SET failures = failures + 1 WHERE id = ?
                   RETURNING failures, excluded""",
                page["rater"],
            )
            if failure_count > study.load_config().failures_allowed and not is_excluded:
                set_exclusion(study, page["rater"], FAILED_CHECKS_REASON)
        _assign_page(study, page["rater"])
