extends: table/default
control:
  reward: {exploration: 0}
