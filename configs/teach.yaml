# Fine-tunes the shipped model on your own landmarks, arena or camera, mixed with the built-in kinds.
start_from: shipped
minutes: 4
supervised:
  learning_rate: 1.5e-3
  reading_rate: 7.0e-4
  reading_share: 0.5
control:
  warm_start: 0
  learning_rate: 1.0e-4
