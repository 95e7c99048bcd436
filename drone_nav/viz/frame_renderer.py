"""The frames of one flight: the camera, the maps, the overhead view and the current step."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from drone_nav.task.episode import Episode, Task
from drone_nav.task.flight import Flight
from drone_nav.task.plan import Plan
from drone_nav.task.plan_text import format_step
from drone_nav.task.world import PERIOD_S, World
from drone_nav.viz.drawing import (
    BACKGROUND_COLOUR,
    CAPTION_COLOUR,
    PANEL_COLOUR,
    TEXT_COLOUR,
    load_font,
)
from drone_nav.viz.height_profile import PROFILE_HEIGHT_PX, render_height_profile
from drone_nav.viz.maps import GOAL_COLOUR, PATH_COLOUR
from drone_nav.viz.overhead import ArenaRenderer, OverheadPlot, compute_margin
from drone_nav.viz.policy_snapshot import MAP_PX, PRESENCE_COLOUR, PolicySnapshot

GAP_PX = 12
CAPTION_PX = 22
LINE_PX = 26
BAR_OFFSET_PX = 116
CAMERA_WIDTH_PX = 3 * MAP_PX + 2 * GAP_PX
OVERHEAD_LEFT_PX = CAMERA_WIDTH_PX + 2 * GAP_PX
MAP_CAPTIONS = ("Learned map", "Path distribution", "Goal distribution")


class FrameRenderer:
    """Lays out the frames of one recorded flight.

    `snapshots` has one for each decision, or is empty if the policy's maps are unknown. `note` is
    shown under the instruction.
    """

    def __init__(
        self,
        task: Task,
        world: World,
        flight: Flight,
        snapshots: Sequence[PolicySnapshot],
        render_arena: ArenaRenderer,
        note: str = "",
    ) -> None:
        assert flight.observations is not None
        self._flight, self._observations, self._arena = flight, flight.observations, task.arena
        self._snapshots, self.frame_count = snapshots, len(flight.positions)
        self._reference = task.points if isinstance(task, Episode) else None
        self._yaws = flight.estimate_yaws()
        self._fov = math.radians(world.camera.fov_deg)
        camera_height = round(CAMERA_WIDTH_PX * world.camera.height / world.camera.width)
        self._camera_size = CAMERA_WIDTH_PX, camera_height
        column_height = camera_height + GAP_PX + CAPTION_PX + MAP_PX
        self._side_px = column_height - PROFILE_HEIGHT_PX - GAP_PX
        margin_m = compute_margin(task.arena, flight.positions)
        self._plot = OverheadPlot(task, render_arena, self._side_px, margin_m)

        width = OVERHEAD_LEFT_PX + self._side_px + GAP_PX
        lines = textwrap.wrap(f'"{task.instruction}"', width // 11, max_lines=4)
        note_lines, note_top = textwrap.wrap(note, width // 7), GAP_PX + LINE_PX * len(lines) + 2
        self._step_top = note_top + CAPTION_PX * len(note_lines)
        self._top = self._step_top + LINE_PX * bool(flight.plan and snapshots) + 4 + CAPTION_PX
        self._maps_top = self._top + camera_height + GAP_PX + CAPTION_PX
        self._footer_top = self._maps_top + MAP_PX + 8
        self.size = width, self._footer_top + CAPTION_PX + GAP_PX
        self._background = Image.new("RGB", self.size, BACKGROUND_COLOUR)

        draw = ImageDraw.Draw(self._background)
        for index, line in enumerate(lines):
            draw.text((GAP_PX, GAP_PX + LINE_PX * index), line, TEXT_COLOUR, load_font(21))
        for index, line in enumerate(note_lines):
            draw.text((GAP_PX, note_top + CAPTION_PX * index), line, PRESENCE_COLOUR, load_font(14))
        captions = {
            "Camera": (GAP_PX, self._top),
            "From above, which the drone never sees": (OVERHEAD_LEFT_PX, self._top),
        }
        for index, caption in enumerate(
            MAP_CAPTIONS if snapshots else ["Plan"] * bool(flight.plan)
        ):
            captions[caption] = (GAP_PX + index * (MAP_PX + GAP_PX), self._maps_top)
        for caption, (left, top) in captions.items():
            draw.text((left, top - CAPTION_PX), caption, CAPTION_COLOUR, load_font(15))
        if snapshots:
            legend = "black: not yet observed"
            draw.text((GAP_PX, self._footer_top), legend, CAPTION_COLOUR, load_font(13))
        elif flight.plan:
            self._draw_plan(draw, flight.plan)

    def _draw_plan(self, draw: ImageDraw.ImageDraw, plan: Plan) -> None:
        lines, max_count = str(plan).splitlines(), MAP_PX // CAPTION_PX
        if len(lines) > max_count:
            lines[max_count - 1 :] = [f"and {len(lines) - max_count + 1} more"]
        for index, line in enumerate(lines):
            text = textwrap.shorten(line, CAMERA_WIDTH_PX // 8)
            draw.text(
                (GAP_PX, self._maps_top + CAPTION_PX * index), text, TEXT_COLOUR, load_font(15)
            )

    def render_frame(self, step: int) -> Image.Image:
        """Return the frame for the decision at index `step`."""
        frame = self._background.copy()
        camera = Image.fromarray(self._observations.image[step])
        frame.paste(camera.resize(self._camera_size, Image.Resampling.NEAREST), (GAP_PX, self._top))
        if snapshot := self._snapshots[step] if self._snapshots else None:
            self._draw_maps(frame, step, snapshot)
        self._draw_overhead(frame, step, snapshot)
        self._draw_status(frame, step, snapshot)
        return frame

    def _draw_maps(self, frame: Image.Image, step: int, snapshot: PolicySnapshot) -> None:
        draw, top = ImageDraw.Draw(frame), self._footer_top
        for index, panel in enumerate(snapshot.render_panels(self._observations.position[step])):
            frame.paste(panel, (GAP_PX + index * (MAP_PX + GAP_PX), self._maps_top))
        for index, colour in enumerate((PATH_COLOUR, GOAL_COLOUR)):
            left, unseen = GAP_PX + (index + 1) * (MAP_PX + GAP_PX), snapshot.unseen[index]
            if not snapshot.has_distributions:
                draw.text((left, top), "none: this step is exact", CAPTION_COLOUR, load_font(13))
                continue
            draw.text((left, top), f"not yet seen {unseen:.0%}", TEXT_COLOUR, load_font(13))
            for fraction, fill in ((1, PANEL_COLOUR), (unseen, colour)):
                right = left + BAR_OFFSET_PX + fraction * (MAP_PX - BAR_OFFSET_PX)
                draw.rectangle((left + BAR_OFFSET_PX, top + 3, right, top + 13), fill)

    def _draw_overhead(
        self, frame: Image.Image, step: int, snapshot: PolicySnapshot | None
    ) -> None:
        flight, arena, window = self._flight, self._arena, None
        if snapshot and (np.ptp(snapshot.window, axis=0) < arena.extent_m - 1e-3).any():
            window = snapshot.window
        overhead = self._plot.draw_flight(
            flight.positions[: step + 1],
            reference=self._reference,
            yaw=self._yaws[step],
            fov=self._fov,
            window=window,
        )
        left, top = ((self._side_px - length) // 2 for length in overhead.size)
        frame.paste(overhead, (OVERHEAD_LEFT_PX + left, self._top + top))
        if flight.heights is not None:
            profile = render_height_profile(flight.heights, arena.height_m, self._side_px, step)
            frame.paste(profile, (OVERHEAD_LEFT_PX, self._top + self._side_px + GAP_PX))

    def _draw_status(self, frame: Image.Image, step: int, snapshot: PolicySnapshot | None) -> None:
        draw, flight = ImageDraw.Draw(frame), self._flight
        status = f"{step * PERIOD_S:.1f} s"
        if step == self.frame_count - 1:
            status += ": stopped" if flight.stopped else ": did not arrive"
        draw.text((OVERHEAD_LEFT_PX, self._footer_top), status, TEXT_COLOUR, load_font(15))
        if flight.plan and snapshot:
            steps = flight.plan.steps
            index = min(snapshot.step_index, len(steps) - 1)
            text = f"Step {index + 1} of {len(steps)}: {format_step(steps[index])}"
            text = textwrap.shorten(text, frame.width // 9)
            draw.text((GAP_PX, self._step_top), text, GOAL_COLOUR, load_font(17))
