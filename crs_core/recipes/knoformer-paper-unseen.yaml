# Knoformer with the paper's settings for Wizard of Wikipedia, unseen topics (Table 1).
base: knoformer-paper-seen
knoformer:
  picks: 3
  weak_weight: 0.7
