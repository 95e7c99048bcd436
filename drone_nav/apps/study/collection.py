"""A collection study: episodes become routes, and writers' instructions become episodes."""

import hashlib
import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drone_nav.apps.study.config import CollectionConfig
from drone_nav.apps.study.creation import create_study
from drone_nav.apps.study.database import Study
from drone_nav.apps.study.systems import Item
from drone_nav.geometry.frames import compute_xy_norm, vector_to_angle, wrap_angle
from drone_nav.geometry.paths import compute_path_length, resample_by_count
from drone_nav.task.episode import Episode
from drone_nav.task.flight import Flight
from drone_nav.task.world import FLIGHT_HEIGHT_M

EXPORT_FILE = "episodes.jsonl"
STEP_M, MAX_STEP_COUNT = 0.15, 120
MAX_TURN_PER_FRAME = math.radians(30)
MAX_SOURCE_ID_LENGTH = 180


def create_route_flight(episode: Episode) -> Flight:
    """Return a level flight from the start pose along the path. Sharp turns are made in place."""
    path = np.vstack([episode.start.xy, episode.points])
    step_count = min(math.ceil(compute_path_length(path) / STEP_M), MAX_STEP_COUNT)
    points = resample_by_count(path, step_count + 1)
    positions, yaws = [points[0]], [math.radians(episode.start.yaw_deg)]
    for point, step in zip(points[1:], np.diff(points, axis=0), strict=True):
        has_moved = compute_xy_norm(step) > 1e-6
        turn = float(wrap_angle(vector_to_angle(step) - yaws[-1])) if has_moved else 0.0
        frame_count = max(math.ceil(abs(turn) / MAX_TURN_PER_FRAME), 1)
        positions += [positions[-1]] * (frame_count - 1) + [point]
        yaws += [yaws[-1] + turn * frame / frame_count for frame in range(1, frame_count + 1)]
    heights = np.full(len(positions), episode.start.get_height(FLIGHT_HEIGHT_M))
    return Flight(episode.id, np.array(positions), True, yaws=wrap_angle(yaws), heights=heights)


def create_collection(
    directory: Path, episodes: Sequence[Episode], config: CollectionConfig
) -> int:
    """Write a study of each distinct arena, start and path, and return the number of routes."""
    distinct_episodes: dict[object, Episode] = {}
    for episode in episodes:
        distinct_episodes.setdefault((episode.arena, episode.start, episode.path), episode)
    items, routes = [], {}
    for episode in distinct_episodes.values():
        without_instruction = episode.model_copy(update={"instruction": ""})
        items.append(Item("", without_instruction, create_route_flight(episode), {}))
        routes[episode.id] = episode.model_dump_json(include={"start", "path", "max_steps"})
    create_study(directory, items, config.to_study_config(), routes)
    return len(routes)


def _derive_episode_id(source_id: str, page_token: str) -> str:
    """Return an id that is the same in every export, and unique across studies."""
    suffix = hashlib.sha256(page_token.encode()).hexdigest()[:12]
    return f"{source_id[:MAX_SOURCE_ID_LENGTH]}-{suffix}"


def load_written_episodes(study: Study, limit: int = -1, excluded: bool = False) -> list[Episode]:
    """Return an episode for each instruction, oldest first, or only for the latest `limit`.

    They are those of the writers who count or, with `excluded`, those of excluded writers.
    """
    pages = study.fetch_rows(
        """SELECT pages.token, rater, comment, episode, arena, route FROM pages
           JOIN items ON item = items.id JOIN routes USING (episode)
           JOIN episodes ON episode = episodes.id JOIN raters ON rater = raters.id
           WHERE state = 'done' AND excluded = ? ORDER BY done_at DESC LIMIT ?""",
        *(excluded, limit),
    )
    return [
        Episode(
            id=_derive_episode_id(source_id, page_token),
            instruction=instruction,
            arena=study.parse_arena(arena),
            tags=(study.format_pseudonym(rater_id),),
            **json.loads(route),
        )
        for page_token, rater_id, instruction, source_id, arena, route in reversed(pages)
    ]
