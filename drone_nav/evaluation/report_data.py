"""The JSON that `static/report.js` draws its table and its flights from."""

import base64
import gzip
import json
from collections.abc import Iterable, Sequence
from typing import Any

from PIL import Image

from drone_nav.evaluation.episode_scores import EpisodeResult
from drone_nav.task.scene import Arena, Landmark
from drone_nav.viz.encoding import encode_data_url
from drone_nav.viz.overhead import ArenaRenderer
from drone_nav.viz.page_data import encode_arena, encode_flight, encode_player_settings

METRIC_COLUMNS = ("stop_distance", "frechet")
FIELDS = ("id", "instruction", "tags", "success", "followed", "cause", "evidence", "duration_s")
SPRITE_PX = 128


def _encode_row(result: EpisodeResult, tag_indices: dict[str, int]) -> list[object]:
    episode, flight, score, cause = result
    return [
        episode.id,
        episode.instruction,
        [tag_indices[tag] for tag in episode.tags],
        score.success,
        score.followed,
        *(cause or ("", "")),
        flight.duration_s,
        *(round(getattr(score, name), 3) for name in METRIC_COLUMNS),
    ]


def _compress_geometry(results: Sequence[EpisodeResult]) -> str:
    """Return gzipped JSON in Base64, with each distinct arena once, and poses to 0.01 m."""
    arena_indices: dict[str, int] = {}
    flights = []
    for episode, flight, _, _ in results:
        lakes = [(lake.x, lake.y, lake.radius_m) for lake in episode.arena.lakes]
        arena = json.dumps(encode_arena(episode.arena) | {"lakes": lakes}, separators=(",", ":"))
        index = arena_indices.setdefault(arena, len(arena_indices))
        data = encode_flight(episode, flight, decimals=2) | {"arena": index}
        flights.append(json.dumps(data, separators=(",", ":")))
    text = f'{{"arenas":[{",".join(arena_indices)}],"flights":[{",".join(flights)}]}}'
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def _render_sprites(arenas: Iterable[Arena], render_arena: ArenaRenderer) -> dict[str, str]:
    """Return for each kind in `arenas` the data URL of one square metre around it, from above."""
    catalogues = {each.kind: arena.catalogue for arena in arenas for each in arena.landmarks}
    sprites = {}
    for kind, catalogue in catalogues.items():
        arena = Arena(catalogue=catalogue, size_m=1, landmarks=(Landmark(kind=kind, x=0.5, y=0.5),))
        sprites[kind] = encode_data_url(Image.fromarray(render_arena(arena, SPRITE_PX, 0)), "jpeg")
    return sprites


def create_report_data(
    results: Sequence[EpisodeResult],
    tags: Iterable[str],
    fov_deg: float,
    render_arena: ArenaRenderer,
) -> dict[str, Any]:
    """A row has the values of `FIELDS` and `METRIC_COLUMNS`, and refers to `tags` by index."""
    tag_indices = {tag: index for index, tag in enumerate(tags)}
    return {
        "settings": encode_player_settings(fov_deg),
        "fields": (*FIELDS, *METRIC_COLUMNS),
        "rows": [_encode_row(result, tag_indices) for result in results],
        "geometry": _compress_geometry(results),
        "sprites": _render_sprites((result.episode.arena for result in results), render_arena),
    }
