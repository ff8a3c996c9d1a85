# Knoformer with the paper's settings for Holl-E (Table 1).
base: knoformer-paper-seen
encoder:
  max_tokens: 48
knoformer:
  picks: 2
  weak_weight: 0.7
  context_tokens: 256
  piece_tokens: 48
