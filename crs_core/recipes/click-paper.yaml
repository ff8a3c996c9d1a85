# CLICK with the paper's settings (Appendix A.2). It states no epoch counts: these are ours.
require_inputs: true
generators: [click]
chat:
  rules: false
  check: false
  int8: false
encoder:
  name: google-bert/bert-base-uncased
  tune: true
  pooling: cls
  context: history
  max_tokens: 512
graph:
  width: 128
  relations: 12
  item_text: false
  neighbours: 0
  skip: false
  residual_dropout: 0
click:
  name: openai-community/gpt2
  facts: false
  context_tokens: 512
  vocabulary: 0
  tune_embeddings: true
  dropout: null
contrastive:
  <<: &adam
    optimizer: adam
    lr: 1.0e-4
    pretrained_lr: 1.0e-4
    weight_decay: 1.0e-3
    batch: 32
    warmup: 0
    decay: none
    clip: 0
    min_steps: 0
    max_steps: null
    validation_size: 10000
  epochs: 3
  validations: 3
  practice: 0
  loss: paper
  temperature: 1
  relevance:
    method: min-max
recommender:
  <<: *adam
  epochs: 10
  validations: 10
  cues: []
  practice: 0
  dropout: 0
  user_targets: 0
  later_targets: 0
  type_weight: 1
rationales:
  <<: *adam
  epochs: 3
  validations: 3
explainer:
  <<: *adam
  epochs: 5
  validations: 5
  explained: 0
  practice: 0
