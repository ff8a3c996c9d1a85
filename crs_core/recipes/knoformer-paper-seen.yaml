# Knoformer with the paper's settings for Wizard of Wikipedia, seen topics (Section 4.3, Table 1).
require_inputs: true
recommender:
  enabled: false
chat:
  rules: false
  check: false
  int8: false
engine:
  recompute: true # So that a step fits in memory.
encoder:
  name: google-bert/bert-base-uncased
  tune: true
  pooling: cls
  max_tokens: 64
knoformer:
  name: facebook/bart-base
  picks: 6
  weak_weight: 0.3
  labels: false
  context_tokens: 384
  piece_tokens: 64
  reply_tokens: 48
  beams: 3 # The paper says 1 to 5.
  stop: false
  shortlist: 256
  prior: false
  weak_picks: first
  weak_floor: 0
  guidance: 0
  policy_weight: 1
  gains: false
  normalise: false
  reply_passes: all
  tune_embeddings: true
  dropout: null
  batch: 16
  epochs: 3
  min_steps: 0
  max_steps: null
  lr: 5.0e-5
  pretrained_lr: 5.0e-5
  warmup: 0
  decay: none
  clip: 0
  validations: 3
  validation_size: 10000
