# `relevance` and `selection` together, with the contrastive temperature and both learning rates.
judges: [recommender, knoformer]
trials: 48
options:
  contrastive.relevance.method: [none, min-max, log, rank]
  contrastive.relevance.scope: [request, global]
  contrastive.relevance.range: [[0.25, 0.5], [0.1, 0.5], [0.5, 1.0], [0.0, 1.0]]
  contrastive.temperature: {low: 0.03, high: 0.3, log: true}
  recommender.lr: {low: 3.0e-4, high: 5.0e-3, log: true}
  knoformer.weak_weight: {low: 0, high: 1}
  knoformer.picks: {low: 1, high: 6}
  knoformer.pretrained_lr: {low: 3.0e-5, high: 1.0e-3, log: true}
