"""Tasks from a user's instructions or plans, and their check before take-off."""

import textwrap
from collections.abc import Sequence
from itertools import accumulate

from drone_nav.errors import InputError
from drone_nav.io.validation import validate_input
from drone_nav.task.action_check import validate_refusals
from drone_nav.task.episode import MAX_WORDS, Task
from drone_nav.task.plan import Plan
from drone_nav.task.protocols import PlanProvider, Policy, TaskInfo
from drone_nav.task.scene import Scene


def create_task(task_id: str, instruction: str | Plan, scene: Scene) -> Task:
    """Return a validated task. The `instruction` field of a plan's task is its English text."""
    fields: dict[str, object] = {"id": task_id, "arena": scene.arena, "start": scene.start}
    if isinstance(instruction, Plan):
        # `model_copy` skips validation, so an edited plan may be invalid.
        plan = fields["plan"] = validate_input(Plan, instruction.to_dict(), "the plan")
        instruction = textwrap.shorten(str(plan), 2 * MAX_WORDS, placeholder=" ...")
    return validate_input(Task, fields | {"instruction": instruction}, f"the {task_id}")


def create_refusal_error(reason: object, index: int = 0, count: int = 1) -> InputError:
    """Return the error for instruction `index` of `count`."""
    subject = "the instruction" if count == 1 else f"instruction {index + 1}"
    return InputError(f"{subject} was refused: {reason}")


def check_sequence(policy: Policy, tasks: Sequence[TaskInfo]) -> list[Plan]:
    """Raise `InputError` if `policy` would refuse any of `tasks` when they are flown in turn.

    Each task begins where the previous one ends, whatever its own `start`. Returns the plan of
    each task, or no plans if `policy` is not a `PlanProvider`.
    """
    reasons = validate_refusals(policy.reset(tasks), len(tasks))
    plans: list[Plan] = []
    if isinstance(policy, PlanProvider):
        while len(plans) < len(tasks) and (plan := policy.get_plan(len(plans))):
            plans.append(plan)
        # A later plan depends on the earlier ones' end pose and objects, so check each prefix.
        prefixes = [
            tasks[0]._replace(plan=Plan.model_construct(steps=steps))
            for steps in accumulate(plan.steps for plan in plans)
        ]
        if len(prefixes) > 1:
            reasons = [*(policy.reset(prefixes) or [None] * len(plans)), *reasons[len(plans) :]]
    for index, reason in enumerate(reasons):
        if reason:
            raise create_refusal_error(reason, index, len(tasks))
    return plans
