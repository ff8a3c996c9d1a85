# `default`, cut to what the shipped sample needs.
recommender:
  lr: 7.0e-4
  min_steps: 48
  validations: 1
click:
  context_tokens: 24
explainer:
  batch: 8
  max_steps: 110
  explained: 0.5
  practice: 0
  validations: 2
  validation_size: 48
rationales:
  batch: 8
  max_steps: 12
  validation_size: 8
