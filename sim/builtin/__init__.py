"""The built-in simulator: first-order dynamics and a software rasteriser."""
