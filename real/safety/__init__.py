"""The safety supervisor, geofence, monitors and preflight checks."""
