"""A real quadcopter over MAVLink. North-east-down (NED) frames stay inside this package."""
