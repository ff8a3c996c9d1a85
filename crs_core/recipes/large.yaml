# `default` for GPUs: larger models, all tuned, with longer contexts and schedules.
# It has never been trained. Its settings are usual ones for these models, not the result of a sweep.
encoder:
  name: sentence-transformers/all-mpnet-base-v2
  tune: true
  max_tokens: 256
graph:
  width: 128
contrastive:
  batch: 128 # The batch's other items are the negatives.
  epochs: 5
  max_steps: 5000
  lr: 1.0e-3
  validations: 4
  pretrained_lr: 2.0e-5
recommender:
  batch: 64
  epochs: 6
  pretrained_lr: 2.0e-5
  validations: 12
knoformer:
  name: google/flan-t5-base
  context_tokens: 128
  dropout: null
  batch: 32
  max_steps: 2000
  lr: 3.0e-3
  pretrained_lr: 1.0e-4 # The selector's encoder shares it, and bears less than T5 alone would.
  validations: 8
  validation_size: 1000
engine:
  recompute: true
