# Stage 2 is cloned from flights that the expert flies.
extends: table/default
control: {algorithm: bc}
