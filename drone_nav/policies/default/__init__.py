"""The default model: a typed plan, flown one step at a time."""
