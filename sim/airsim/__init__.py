"""The AirSim client and a mock AirSim server. NED frames are used only inside this package."""
