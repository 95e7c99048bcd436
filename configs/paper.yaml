# The published sizes, grounding, losses and rewards. docs/method.md lists what still differs.
minutes: 1440
randomise: 0
model:
  resnet:
    norm: instance
    sky_rows: 0
    stem_width: 32
    stem_stride: 1
    blocks:
      - {width: 32, stride: 2, pooled: true}
      - {width: 32}
      - {width: 32, stride: 2, pooled: true}
      - {width: 32}
      - {width: 32, pooled: true}
      - {width: 32}
    upsample: null
  map: {cells: 32, channels: 32, leak: 0.2, plane_m: 0, confidence: false}
  language: {grounding: sentence, width: 50, encoder: null}
  lingunet:
    frame: start
    light: false
    widths: [48, 48, 48, 48, 48]
    text_widths: [24, 24, 24, 24, 48]
    up_widths: [2, 256, 48, 48, 48]
  control: {conv_width: 4, width: 32, motion: false}
supervised:
  batch: 4
  frames: 8
  plan_every: 1
  texts: 0
  word_dropout: 0
  learning_rate: 1.0e-3
  weight_decay: 0
  anneal: false
  borrowed: 0
  real_visitation: 0.05
  blur_m: 0.049
  visitation: 1
  heading: 0
  object_class: 1
  grounding: 1
  language: 1
  sparsity: 1
control:
  warm_start: 0
  imitation: 0
  flights: 20
  epochs: 1
  minibatch: 64
  learning_rate: 2.5e-4
  anneal: false
  gae_lambda: 1
  largest_advantage: null
  reward: {outside: 0, stop_speed: 0, step_limit: 0}
