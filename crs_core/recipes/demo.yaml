# `default`, cut to what the shipped sample needs.
recommender:
  validations: 1
knoformer:
  min_steps: 140
  max_steps: 140
  validations: 1
  validation_size: 32
