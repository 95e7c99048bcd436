extends: table/default
supervised: {critic: 0}
