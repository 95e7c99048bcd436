# Stage 2 flies, and imitates the teacher, with no reward.
extends: table/default
control: {algorithm: dagger}
