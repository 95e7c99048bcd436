"""Frames, the camera, the map's grid and paths. Metres and radians; x east, y north, z up."""
