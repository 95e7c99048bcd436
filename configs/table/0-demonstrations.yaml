extends: default
supervised: {learning_rate: 1.5e-3, reading_share: 0}
control: {warm_start: 0, imitation_learning_rate: 3.0e-4}
