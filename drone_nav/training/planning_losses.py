"""Stage 1's losses on a batch of recorded flights."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from drone_nav.data.recordings import Recording
from drone_nav.geometry.frames import Array, compute_xy_norm
from drone_nav.geometry.pytree import tree_concat, tree_index
from drone_nav.perception.integrator import ProjectedFeatures, integrate_features
from drone_nav.perception.mapper import Mapper
from drone_nav.perception.maps import FeatureMap
from drone_nav.perception.projection import ObservationBatch
from drone_nav.planning.search import USABLE_HEIGHTS, is_viewing_height
from drone_nav.task.protocols import Observation
from drone_nav.training.config import SupervisedConfig
from drone_nav.training.critic import Critic
from drone_nav.training.map_losses import LayoutBatch, compute_object_class_loss
from drone_nav.training.objective import Objective, PredictionBatch
from drone_nav.training.targets import SegmentTargets, render_distributions

EARLIER_FRAME_FRACTION = 0.3
"""The fraction of frames that may come from before the segment begins."""


class BatchImages(NamedTuple):
    """The tensors of one step that the log shows."""

    frames: Tensor
    relevance: Tensor
    prediction: Tensor
    target: Tensor


def sample_frame_indices(
    rng: Random, positions: Array, path: Array, refers_back: bool, count: int
) -> list[int]:
    """Return `count` indices into a flight's `positions` (T, 2), for the segment `path` (P, 2).

    The first is at the segment's start. With `refers_back` the landmark is too near to see, so
    one frame is from the approach.
    """
    begin = int(compute_xy_norm(positions - path[0]).argmin())
    end = begin + int(compute_xy_norm(positions[begin:] - path[-1]).argmin())
    others = [
        rng.randint(0 if rng.random() < EARLIER_FRAME_FRACTION else begin, end)
        for _ in range(count - 1)
    ]
    if refers_back and others:
        others[0] = rng.randint(0, begin)
    return [min(begin + rng.randint(0, 3), end), *sorted(others)]


def _sample_frames(
    rng: Random, flight: Observation, segment: SegmentTargets[Array], count: int, height_m: float
) -> Observation:
    """Sample `count` frames, at heights from which a policy would add them to its map."""
    times = np.flatnonzero([is_viewing_height(z, height_m, USABLE_HEIGHTS) for z in flight.height])
    times = times if len(times) else np.arange(len(flight.height))
    indices = sample_frame_indices(
        rng, flight.position[times], segment.path[0], bool(segment.refers_back[0]), count
    )
    return flight.select_rows(times[indices])


def _encode_images(mapper: Mapper, images: Tensor, simulated_count: int) -> Tensor:
    """Return the features (T, B, C, h, w) of `images` (T, B, H, W, 3).

    The simulator's ResNet encodes the first `simulated_count` flights, and the real one the rest.
    """
    parts = images.tensor_split([simulated_count], dim=1)
    features = [
        mapper.encode_images(part.flatten(0, 1), is_real).unflatten(0, part.shape[:2])
        for part, is_real in zip(parts, (False, True), strict=True)
        if part.numel()
    ]
    return features[0] if len(features) == 1 else torch.cat(features, dim=1)


def _integrate_frames(
    mapper: Mapper, settings: SupervisedConfig, projected: ProjectedFeatures
) -> FeatureMap[Tensor]:
    """Return the maps after every `settings.plan_every` frames, from time-major `projected`."""
    map_, maps = mapper.create_empty_map(settings.batch), []
    for fields in zip(*(field.chunk(settings.frames) for field in projected), strict=True):
        map_ = integrate_features(map_, ProjectedFeatures(*fields), mapper.map_config.leak)
        maps.append(map_)
    return tree_concat(maps[settings.plan_every - 1 :: settings.plan_every])


def compute_planning_losses(
    objective: Objective[Any],
    settings: SupervisedConfig,
    rng: Random,
    recordings: Sequence[Recording],
    real_count: int,
    critic: Critic | None,
) -> tuple[dict[str, Tensor], BatchImages]:
    """Return the losses on one random segment of each of `recordings`, by their weights' names.

    The last `real_count` recordings are from the real domain.
    """
    model, stage1, size = objective.model, objective.model.stage1, len(recordings)
    segments, segment_targets, frames = [], [], []
    for episode, flight in recordings:
        episode_targets = objective.build_targets(legs := objective.prepare_episode(episode))
        segments.append((legs, index := rng.randrange(len(episode_targets.path))))
        segment_targets.append(segment := tree_index(episode_targets, slice(index, index + 1)))
        frames.append(
            _sample_frames(rng, flight, segment, settings.frames, model.config.world.height_m)
        )
    time_major = (np.concatenate(np.stack(field, axis=1)) for field in zip(*frames, strict=True))
    observation = ObservationBatch.from_observation(Observation(*time_major), model.device)
    simulated_count = math.ceil((size - real_count) * (1 - settings.borrowed * bool(real_count)))
    images = observation.image.unflatten(0, (settings.frames, size))
    features = _encode_images(stage1, images, simulated_count)
    projected = stage1.project_features(observation, features.flatten(0, 1))
    map_ = _integrate_frames(stage1, settings, projected)

    # From here on, each flight has one row for each of its maps.
    rows = torch.arange(size, device=model.device).repeat(settings.frames // settings.plan_every)
    targets: Any = model.to_tensors(tree_concat(segment_targets))
    layouts = LayoutBatch.from_episodes(
        [each.episode for each in recordings], model.kinds, model.device
    )
    condition = objective.build_condition(segments, targets, rng)
    condition, targets, layouts = tree_index((condition, targets, layouts), rows)
    prediction = stage1.predict_visitation(map_, condition)
    batch = PredictionBatch(map_, condition, prediction, targets, layouts)
    is_detected = objective.detect_referents(batch)
    distributions = render_distributions(targets.path, stage1.grid, settings.blur_m)
    target = objective.compute_visitation_target(
        distributions, map_.observed, condition.origin, is_detected
    )
    divergence = (target.xlogy(target) - target * prediction.log_probs).sum((1, 2))
    domain_weight = torch.where(rows < size - real_count, 1, settings.real_visitation)
    losses = objective.compute_losses(batch, is_detected) | {
        "visitation": (divergence * domain_weight).mean(),
        "object_class": compute_object_class_loss(stage1, map_, layouts),
    }
    if critic and real_count:
        losses["critic"] = critic(
            features[:, -real_count:].flatten(0, 1), features[:, :simulated_count].flatten(0, 1)
        )
    if settings.sparsity:
        losses["sparsity"] = map_.features.abs().mean()
    relevance, probabilities = prediction.relevance.detach(), prediction.log_probs.detach().exp()
    return losses, BatchImages(observation.image, relevance, probabilities, target)
