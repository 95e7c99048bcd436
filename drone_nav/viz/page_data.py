"""The JSON from which `static/player.js` draws a flight."""

from typing import Any

import numpy as np

from drone_nav.task.episode import Episode, Task
from drone_nav.task.flight import Flight
from drone_nav.task.plan import Plan
from drone_nav.task.plan_text import format_step
from drone_nav.task.scene import Arena
from drone_nav.task.world import PERIOD_S, SUCCESS_M
from drone_nav.viz.overhead import MARGIN_M
from drone_nav.viz.policy_snapshot import PolicySnapshot


def encode_player_settings(fov_deg: float) -> dict[str, float]:
    return {"margin": MARGIN_M, "period": PERIOD_S, "fov": fov_deg, "goalRadius": SUCCESS_M}


def encode_arena(arena: Arena) -> dict[str, Any]:
    """A landmark is its x, y, yaw in degrees, name and kind."""
    landmarks = [
        (
            round(each.x, 2),
            round(each.y, 2),
            round(each.yaw_deg),
            arena.catalogue[each.kind].names[0],
            each.kind,
        )
        for each in arena.landmarks
    ]
    return {"extent": arena.extent_m.tolist(), "ceiling": arena.height_m, "landmarks": landmarks}


def encode_plan(plan: Plan | None) -> list[dict[str, str]]:
    steps = plan.steps if plan else ()
    return [{"description": format_step(step), "text": step.text} for step in steps]


def encode_snapshot(snapshot: PolicySnapshot) -> dict[str, Any]:
    return {
        "unseen": snapshot.unseen.tolist() if snapshot.has_distributions else None,
        "stepIndex": snapshot.step_index,
        "targets": [None if point is None else [*map(float, point)] for point in snapshot.targets],
    }


def encode_flight(task: Task, flight: Flight, decimals: int) -> dict[str, Any]:
    """A pose is x, y, yaw in degrees and height. Lengths are rounded to `decimals`."""
    yaws_deg = np.degrees(flight.estimate_yaws()).round()
    heights = [] if flight.heights is None else [flight.heights]
    poses = np.column_stack([flight.positions, yaws_deg, *heights])
    return {
        "poses": poses.round(decimals).tolist(),
        "path": task.points.round(decimals).tolist() if isinstance(task, Episode) else [],
        "plan": encode_plan(flight.plan),
    }
