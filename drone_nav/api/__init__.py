"""The commands as functions. Only this layer connects vehicles, models and trainers."""
