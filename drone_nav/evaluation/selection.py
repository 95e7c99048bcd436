"""Selects the episodes of a run by tag, id and count."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from drone_nav.errors import InputError, find_closest_match
from drone_nav.task.episode import Episode


def create_unknown_value_error(name: str, value: str, known: Iterable[str]) -> InputError:
    """Return the error for a tag or an id that no episode has."""
    guess = find_closest_match(value, known, cutoff=0.6)
    advice = "" if guess is None else f"; did you mean {guess!r}?"
    return InputError(f"{name} = {value!r}: no episode has this {name}{advice}")


class EpisodeSelection(NamedTuple):
    """The first `limit` episodes that have any of `tags` and any of `ids`. Empty means any."""

    limit: int | None = None
    tags: Sequence[str] = ()
    ids: Sequence[str] = ()

    def filter_episodes(self, episodes: Iterable[Episode]) -> Iterator[Episode]:
        """Raises `InputError`, after the last episode, if a tag or an id matched none."""
        if self.limit is not None and self.limit < 1:
            raise InputError(f"limit = {self.limit}: expected at least 1")
        tags, ids = set(self.tags), set(self.ids)
        known_tags, known_ids, count = {"all"}, set(), 0
        for episode in episodes:
            known_tags.update(episode.tags)
            known_ids.add(episode.id)
            has_tag = not tags or tags & {"all", *episode.tags}
            if has_tag and (not ids or episode.id in ids) and count != self.limit:
                count += 1
                yield episode
        for name, unknown, known in (
            ("tag", tags - known_tags, known_tags),
            ("id", ids - known_ids, known_ids),
        ):
            if unknown:
                raise create_unknown_value_error(name, min(unknown), known)
        if not count:
            raise InputError(f"no episode has both a tag in {self.tags} and an id in {self.ids}")


ALL_EPISODES = EpisodeSelection()
