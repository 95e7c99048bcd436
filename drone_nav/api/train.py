"""Train a model."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from drone_nav.api.landmarks import get_catalogue
from drone_nav.api.vehicles import AIRFRAMES, resolve_simulators
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.errors import InputError
from drone_nav.team import Team
from drone_nav.training import sureal
from drone_nav.training.checkpoint import read_metadata
from drone_nav.training.config import TrainConfig, list_presets, load_config
from drone_nav.training.model_init import load_parent, merge_parent_config


def _resolve_settings(
    config: str | Path | None, preset: str, overrides: Sequence[str], directory: Path
) -> tuple[TrainConfig, Catalogue]:
    """Without `config`, the run in `directory` supplies the settings, or else `preset` does."""
    saved = read_metadata(directory)
    if saved and not config:
        return load_config(saved.config, overrides), get_catalogue(saved.create_catalogue())
    settings = merge_parent_config(load_config(config or preset, overrides))
    if saved:
        return settings, get_catalogue(saved.create_catalogue())
    parent = load_parent(settings)
    return settings, get_catalogue(BUILT_IN_CATALOGUE if parent is None else parent.catalogue)


def train(
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    *,
    out: str | Path,
    vehicle: str | None = None,
    team: Team | None = None,
) -> Path:
    """Train from `config`, a preset or a YAML file, with `overrides` such as `"minutes=5"`.

    Without `config`, an unfinished run in `out` is resumed; otherwise the preset is `default`, or
    `finetune` on AirSim. Returns the model's directory. The trainers are spawned processes, so a
    script must call this under `if __name__ == "__main__":`.
    """
    preset = "default" if vehicle is None or vehicle in AIRFRAMES else "finetune"
    team, resolved = team or Team(), (TrainConfig(), BUILT_IN_CATALOGUE)
    if team.rank == 0:
        resolved = _resolve_settings(config, preset, overrides, Path(out))
    settings, catalogue = team.broadcast(resolved)
    settings = settings.replace(vehicle=vehicle or settings.vehicle)
    vehicles = resolve_simulators(settings.vehicle, settings.randomise, catalogue)
    if vehicles.instances and settings.deterministic:
        raise InputError(
            f"vehicle = {settings.vehicle!r}: a deterministic run needs the built-in simulator"
        )
    name = str(config) if config in list_presets() else Path(config or preset).name
    command = [
        "drone-nav",
        "train",
        name,
        *overrides,
        "--vehicle",
        settings.vehicle,
        "--out",
        "DIR",
    ]
    return sureal.train(settings, Path(out), vehicles, shlex.join(command), team, catalogue)


def adapt(
    recordings: str | Path,
    overrides: Sequence[str] = (),
    *,
    out: str | Path,
    model: str | Path | None = None,
    team: Team | None = None,
) -> Path:
    """Train `model`, by default the shipped one, on `recordings` and simulated flights."""
    paths = {"recordings": recordings, "start_from": model}
    settings = [f"{key}={json.dumps(str(path))}" for key, path in paths.items() if path is not None]
    return train("adapt", [*settings, *overrides], out=out, team=team)
