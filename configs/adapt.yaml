# What `drone-nav adapt` runs: adds a second domain to the shipped model, from `recordings=DIR`.
start_from: shipped
minutes: 4
model:
  two_domains: true
supervised:
  learning_rate: 1.0e-3
  reading_share: 0
control:
  warm_start: 0
  learning_rate: 1.0e-4
