# How CLICK turns upvotes into relevance, judged by the recommender that is trained after it.
judges: [recommender]
trials: 16
options:
  contrastive.relevance.method: [none, min-max, log, rank]
  contrastive.relevance.scope: [request, global]
  contrastive.relevance.range: [[0.25, 0.5], [0.1, 0.5], [0.5, 1.0], [0.0, 1.0]]
