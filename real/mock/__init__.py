"""The mock autopilot, mock sensors and fault injection, for running this package with no drone."""
