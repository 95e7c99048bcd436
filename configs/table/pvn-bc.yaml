# As pvn2-bc, with no mass for "not yet seen".
extends: table/pvn2-bc
model:
  lingunet: {unseen: false}
