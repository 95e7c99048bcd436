"""Resolves the episodes, policy and model arguments of the commands that fly episodes."""

from collections.abc import Sequence
from pathlib import Path

from drone_nav.api.landmarks import get_catalogue
from drone_nav.api.policies import BASELINE_POLICIES, HOSTILE_POLICIES, ModelSource, resolve_policy
from drone_nav.assets.catalogue import BUILT_IN_CATALOGUE, Catalogue
from drone_nav.evaluation.selection import ALL_EPISODES, EpisodeSelection
from drone_nav.evaluation.setup import EvaluationSetup
from drone_nav.task.episode import Episode
from drone_nav.task.episode_files import PackedEpisodes, check_episodes, stream_episodes
from drone_nav.task.protocols import Policy

type EpisodeSource = Sequence[Episode] | str | Path


def _resolve_episodes(
    source: EpisodeSource, size_m: float | None, catalogue: Catalogue, selection: EpisodeSelection
) -> Sequence[Episode]:
    if isinstance(source, str | Path):
        episodes = selection.filter_episodes(stream_episodes(source, size_m, catalogue))
        return PackedEpisodes.from_episodes(episodes, catalogue)
    items = ((f"item {index}", episode) for index, episode in enumerate(source))
    return list(selection.filter_episodes(check_episodes("the list", items, size_m)))


def prepare_evaluation(
    episodes: EpisodeSource,
    policy: Policy | str,
    model: ModelSource,
    allow_hostile: bool = False,
    vehicle: str = "builtin",
    local_rank: int = 0,
    catalogue: Catalogue = BUILT_IN_CATALOGUE,
    selection: EpisodeSelection = ALL_EPISODES,
) -> EvaluationSetup:
    """Load and validate the inputs of a run. `allow_hostile` admits `HOSTILE_POLICIES`."""
    factories = BASELINE_POLICIES | (HOSTILE_POLICIES if allow_hostile else {})
    source = resolve_policy(policy, model, vehicle, local_rank, factories)
    name = str(episodes) if isinstance(episodes, str | Path) else f"{len(episodes)} in memory"
    metadata: dict[str, object] = {"episodes": name, "policy": source.name}
    if source.model:
        is_path = isinstance(model, str | Path | None)
        metadata["model"] = str(model or "shipped") if is_path else "in memory"
    if criteria := {key: value for key, value in selection._asdict().items() if value}:
        metadata["selection"] = criteria
    catalogue = get_catalogue(source.model.catalogue if source.model else catalogue)
    episodes = _resolve_episodes(episodes, source.required_size_m, catalogue, selection)
    instance = source.create_policy(episodes)
    return EvaluationSetup(episodes, instance, source, source.world, metadata, catalogue)
