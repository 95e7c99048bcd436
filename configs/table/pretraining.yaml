# Most of the default model's rows start from this: simulation alone, with Stage 2 cloned on true
# distributions.
extends: default
control: {algorithm: bc, warm_start: 1}
