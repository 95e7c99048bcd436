"""The content hash of a task or an episode."""

from drone_nav.io.content_hash import compute_content_hash
from drone_nav.task.scene import Scene, collect_custom_classes


def compute_episode_hash(episode: Scene) -> str:
    """Hash every field of `episode`, and the names and shapes of its custom landmarks."""
    return compute_content_hash(episode, collect_custom_classes([episode]))
