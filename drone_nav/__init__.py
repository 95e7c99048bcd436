"""Make a quadcopter follow plain-English instructions.

The public names load on first use, so that importing the package does not import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from drone_nav.errors import DroneNavError, InputError

if TYPE_CHECKING:
    from drone_nav.api.compare import compare
    from drone_nav.api.evaluate import evaluate
    from drone_nav.api.export import export
    from drone_nav.api.fly import fly, fly_several
    from drone_nav.api.generate import generate
    from drone_nav.api.import_lani import import_lani
    from drone_nav.api.landmarks import add_landmarks, read_episodes, read_scene
    from drone_nav.api.plan import plan
    from drone_nav.api.record import record
    from drone_nav.api.rehearse import rehearse
    from drone_nav.api.replay import replay
    from drone_nav.api.suite import suite
    from drone_nav.api.train import adapt, train
    from drone_nav.policies.model_files import load_model
    from drone_nav.task.plan import (
        Clearance,
        Climb,
        Face,
        GoToFence,
        GoToPoint,
        Land,
        Move,
        Plan,
        Retreat,
        Route,
        TakeOff,
        Target,
        Turn,
        Wait,
    )
    from drone_nav.task.plan_files import read_plan

__version__ = "0.4.0.dev0"

__all__ = [
    "Clearance",
    "Climb",
    "DroneNavError",
    "Face",
    "GoToFence",
    "GoToPoint",
    "InputError",
    "Land",
    "Move",
    "Plan",
    "Retreat",
    "Route",
    "TakeOff",
    "Target",
    "Turn",
    "Wait",
    "adapt",
    "add_landmarks",
    "compare",
    "evaluate",
    "export",
    "fly",
    "fly_several",
    "generate",
    "import_lani",
    "load_model",
    "plan",
    "read_episodes",
    "read_plan",
    "read_scene",
    "record",
    "rehearse",
    "replay",
    "suite",
    "train",
]

_NAMES_BY_MODULE = {
    "api.compare": ["compare"],
    "api.evaluate": ["evaluate"],
    "api.export": ["export"],
    "api.fly": ["fly", "fly_several"],
    "api.generate": ["generate"],
    "api.import_lani": ["import_lani"],
    "api.landmarks": ["add_landmarks", "read_episodes", "read_scene"],
    "api.plan": ["plan"],
    "api.record": ["record"],
    "api.rehearse": ["rehearse"],
    "api.replay": ["replay"],
    "api.suite": ["suite"],
    "api.train": ["adapt", "train"],
    "policies.model_files": ["load_model"],
    "task.plan_files": ["read_plan"],
    "task.plan": [
        "Clearance",
        "Climb",
        "Face",
        "GoToFence",
        "GoToPoint",
        "Land",
        "Move",
        "Plan",
        "Retreat",
        "Route",
        "TakeOff",
        "Target",
        "Turn",
        "Wait",
    ],
}


def __getattr__(name: str) -> object:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
