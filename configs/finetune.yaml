# Fine-tunes the shipped model. `train` uses this when the vehicle is AirSim and no config is given.
start_from: shipped
minutes: 60
supervised:
  learning_rate: 7.0e-4
  reading_share: 0.2
  reading_rate: 1.0e-4
control:
  warm_start: 0
  learning_rate: 1.0e-4
  flights: 32
