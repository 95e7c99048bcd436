"""The simulated vehicles: built-in, MuJoCo and AirSim, and the Gymnasium environments."""
