"""The mock AirSim server: the built-in simulator behind AirSim's RPC interface."""
