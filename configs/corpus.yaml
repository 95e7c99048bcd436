# Fine-tunes the shipped model and parser on your own episodes: give `episodes=FILE`.
start_from: shipped
minutes: 20
supervised:
  learning_rate: 2.0e-3
  reading_rate: 1.5e-3
control:
  warm_start: 0
  learning_rate: 2.0e-4
