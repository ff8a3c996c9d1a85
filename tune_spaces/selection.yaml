# Knoformer's two open settings: the weak label's weight λ, and the number of pieces o.
judges: [knoformer]
trials: 16
options:
  knoformer.weak_weight: {low: 0, high: 1}
  knoformer.picks: {low: 1, high: 6}
