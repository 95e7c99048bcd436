"""Parse an instruction without flying it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from drone_nav.api.landmarks import read_scene
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.errors import InputError
from drone_nav.language.parser import load_parser
from drone_nav.planning.feasibility import check_arena_extent, check_task_plan, match_descriptions
from drone_nav.task.lakes import LAKE
from drone_nav.task.plan import Plan, Refusal
from drone_nav.task.protocols import TaskInfo
from drone_nav.task.scene import Arena, Scene, Start
from drone_nav.task.task_sequence import create_refusal_error, create_task
from drone_nav.task.world import World

if TYPE_CHECKING:
    from drone_nav.api.policies import ModelSource
    from drone_nav.policies.model import InstructionParser

MAX_RANGE_M = 30.0
"""With no scene, a plan may go as far in any direction as the largest arena's side."""


def _create_task_info(
    text: str, scene: Scene | str | Path | None, catalogue: Catalogue
) -> TaskInfo:
    if scene is None:
        start = Start(x=MAX_RANGE_M, y=MAX_RANGE_M, yaw_deg=0)
        scene = Scene(arena=Arena(size_m=2 * MAX_RANGE_M, landmarks=()), start=start)
    elif not isinstance(scene, Scene):
        scene = read_scene(scene, catalogue=catalogue)
    return TaskInfo.from_task(create_task("plan", text, scene))


def plan(
    instruction: str, scene: Scene | str | Path | None = None, *, model: ModelSource = None
) -> Plan:
    """Return the steps that `fly` would fly for `instruction`. Raises `InputError` on a refusal.

    With `scene`, the plan must also fit that arena from its start. `model` supplies its own
    parser and landmarks; without one, torch is not imported.
    """
    parser: InstructionParser
    kinds: Sequence[str]
    if model is None:
        parser, catalogue, world = load_parser(), BUILT_IN_CATALOGUE, World()
        kinds = [*catalogue, LAKE]
    else:
        from drone_nav.api.policies import resolve_model
        from drone_nav.policies.model import Model

        if not isinstance(model := resolve_model(model), Model) or not model.flies_plans:
            raise InputError("this model flies an instruction's words directly, and makes no plan")
        parser, catalogue, world = model.parser, model.catalogue, model.config.world
        kinds = model.kinds
    task = _create_task_info(instruction, scene, catalogue)
    if scene is not None and (refusal := check_arena_extent(task)):
        raise create_refusal_error(refusal)
    (result,) = parser.parse([instruction], catalogue)
    if isinstance(result, Refusal):
        raise create_refusal_error(result)
    fits = match_descriptions([result], parser, catalogue, kinds)
    if refusal := check_task_plan(result, task, fits, world.height_m):
        raise create_refusal_error(refusal)
    return result
