# Knoformer alone, sized for a CPU. It answers from each request's knowledge.
recommender:
  enabled: false
knoformer:
  picks: 2
  piece_tokens: 48
  reply_tokens: 48
  copy_bonus: 1
  epochs: 1
  min_steps: 100
  max_steps: 2000
  validation_size: 400
