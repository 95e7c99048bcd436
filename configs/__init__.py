"""Training presets, as YAML."""
