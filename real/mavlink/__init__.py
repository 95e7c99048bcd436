"""The MAVLink link to PX4 and ArduCopter, and the vehicle that uses it."""
