# `default`, cut to what the shipped sample needs.
recommender:
  lr: 7.0e-4
  min_steps: 48
  validations: 1
knoformer:
  min_steps: 140
  max_steps: 140
  validations: 1
  validation_size: 32
