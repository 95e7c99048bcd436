# The default model, with Stage 2 cloned from the expert's flights and no reinforcement learning.
control:
  algorithm: bc
