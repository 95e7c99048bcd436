"""Camera capture, calibration, and synchronisation of frames with poses."""
