"""The published model, PVN2: one sentence vector conditions the whole route."""
