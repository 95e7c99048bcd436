extends: default
model:
  two_domains: true
  language: {grounding: sentence, deaf: true}
