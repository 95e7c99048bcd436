# No demonstrations, and no randomisation.
extends: default
randomise: 0
