# Trains from scratch in under half an hour on two cores.
# Its values are the defaults, which docs/training.md lists; a run writes them all to config.yaml.
