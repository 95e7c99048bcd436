"""How often instructions become their expected plans. Nothing is flown."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from drone_nav.assets.catalogue import Catalogue
from drone_nav.evaluation.plan_equivalence import NameMatcher, are_plans_equivalent
from drone_nav.io.validation import Settings
from drone_nav.planning.feasibility import MAX_ARENA_M, check_task_plan, match_descriptions
from drone_nav.policies.model import InstructionParser
from drone_nav.task.episode import Task
from drone_nav.task.episode_files import read_json_lines
from drone_nav.task.plan import Face, Plan, Refusal, Target
from drone_nav.task.protocols import TaskInfo
from drone_nav.task.scene import Arena, Start
from drone_nav.task.world import FLIGHT_HEIGHT_M

type Outcome = Literal["right", "wrongly_refused", "silently_wrong"]
OUTCOMES: tuple[Outcome, ...] = ("right", "wrongly_refused", "silently_wrong")
TOTAL_GROUPS = ("all", "possible", "impossible")
HELD_OUT_FILE = Path(__file__).with_name("held_out_instructions.jsonl")
"""Model-written without sight of the training grammar, and never used to develop the parser."""


class LabelledInstruction(Settings):
    id: str
    tag: str
    instruction: str
    expected: Plan | Literal["refuse"]
    alternatives: tuple[Plan, ...] = ()
    """Other correct plans, where the wording allows several."""


def read_labelled_instructions(path: Path = HELD_OUT_FILE) -> list[LabelledInstruction]:
    return [example for _, example in read_json_lines(path, LabelledInstruction)]


def parse_within_limits(
    parser: InstructionParser, instructions: Sequence[str], catalogue: Catalogue
) -> list[Plan | Refusal]:
    """Parse `instructions`, and refuse each plan that exceeds the drone's limits.

    The drone starts in the middle of the largest arena, and has a referent for "it".
    """
    results = parser.parse(instructions, catalogue)
    earlier_step = Face(target=Target())
    plans = {
        index: Plan.model_construct(steps=(earlier_step, *result.steps))
        for index, result in enumerate(results)
        if isinstance(result, Plan)
    }
    fits = match_descriptions([*plans.values()], parser, catalogue, [*catalogue])
    arena = Arena(size_m=MAX_ARENA_M, landmarks=())
    start = Start(x=MAX_ARENA_M / 2, y=MAX_ARENA_M / 2, yaw_deg=0)
    task = TaskInfo.from_task(Task(id="limits", instruction="any", arena=arena, start=start))
    for index, plan in plans.items():
        results[index] = check_task_plan(plan, task, fits, FLIGHT_HEIGHT_M) or results[index]
    return results


def classify_result(
    example: LabelledInstruction, result: Plan | Refusal, match_name: NameMatcher
) -> Outcome:
    """A plan is `silently_wrong` if it is not the expected one, or if a refusal was expected."""
    if example.expected == "refuse":
        return "right" if isinstance(result, Refusal) else "silently_wrong"
    if isinstance(result, Refusal):
        return "wrongly_refused"
    plans = (example.expected, *example.alternatives)
    is_right = any(are_plans_equivalent(plan, result, match_name) for plan in plans)
    return "right" if is_right else "silently_wrong"


def count_outcomes(
    examples: Sequence[LabelledInstruction], outcomes: Sequence[Outcome]
) -> dict[str, Counter[Outcome]]:
    """Return the counts for each of `TOTAL_GROUPS`, and for each tag."""
    counts = defaultdict[str, Counter[Outcome]](Counter)
    for example, outcome in zip(examples, outcomes, strict=True):
        feasibility = "impossible" if example.expected == "refuse" else "possible"
        for group in ("all", feasibility, example.tag):
            counts[group][outcome] += 1
    totals = [group for group in TOTAL_GROUPS if group in counts]
    return {group: counts[group] for group in (*totals, *sorted(counts.keys() - totals))}


def evaluate_parser(
    parser: InstructionParser, examples: Sequence[LabelledInstruction], catalogue: Catalogue
) -> dict[str, Counter[Outcome]]:
    """Return `count_outcomes` for the plans that `parser` makes of `examples`."""

    def match_name(description: str) -> dict[str, float]:
        return parser.match_names([description], catalogue)[0]

    results = parse_within_limits(parser, [example.instruction for example in examples], catalogue)
    outcomes = [
        classify_result(example, result, match_name)
        for example, result in zip(examples, results, strict=True)
    ]
    return count_outcomes(examples, outcomes)
