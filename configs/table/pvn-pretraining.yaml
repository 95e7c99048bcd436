# The published rows all start from this: Stage 1 on oracle flights in simulation, and Stage 2 cloned
# on true distributions. For a short budget, the LSTM is pretrained on text, each flight gives two
# frames and is sampled about once, grounding weighs more, and the targets are wider.
extends: paper
in_turns: true
steps_per_iteration: 60
supervised:
  {primer_steps: 5000, batch: 8, frames: 2, reuse: 1, learning_rate: 1.5e-3, anneal: true,
   blur_m: 0.2, grounding: 8, sparsity: 0.2}
control: {algorithm: bc, warm_start: 1, flights: 32, epochs: 3, minibatch: 128}
