# The published baseline stops where the probability of a stop exceeds 0.1.
extends: table/pvn-pretraining
model: {two_domains: true}
steps_per_iteration: 24
supervised: {learning_rate: 5.0e-4, archive_share: 0.25}
control: {imitation_learning_rate: 1.0e-3, stop_weight: 9}
