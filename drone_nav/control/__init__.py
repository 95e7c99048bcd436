"""From a path to an action."""
