"""From camera frames to a feature map, and the objects detected in it."""
