"""From the map and a parsed instruction to path and goal distributions."""
