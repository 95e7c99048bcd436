# PPO starts from a cloned Stage 2. From scratch, the published run took 400,000 flights.
extends: table/pvn2-bc
in_turns: false
supervised: {reuse: 2}
control: {algorithm: ppo, warm_start: 0.1, flights: 20, epochs: 4, learning_rate: 5.0e-4}
