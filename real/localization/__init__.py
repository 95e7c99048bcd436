"""Pose sources, the lab frame, and outlier rejection."""
