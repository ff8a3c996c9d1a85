# Every stage for a few steps, on tiny random models that need no download. Its replies are noise.
generators: [knoformer, click]
encoder:
  name: tiny
  tune: true
  max_tokens: 64
graph:
  width: 16
click:
  name: tiny
  context_tokens: 32
  prompt_tokens: 48
  reply_tokens: 48
contrastive: &brief
  batch: 8
  min_steps: 10
  max_steps: 10
  pretrained_lr: 1.0e-3
  validations: 2
  validation_size: 16
recommender:
  <<: *brief
  practice: 40
  state: 32
rationales: *brief
explainer: *brief
knoformer:
  <<: *brief
  name: tiny
  picks: 2
  piece_tokens: 40
  reply_tokens: 32
