# Three short trials on tiny random models, to check a set-up. Its scores mean nothing.
recipe: smoke
judges: [knoformer]
trials: 3
options:
  knoformer.pretrained_lr: {low: 1.0e-4, high: 1.0e-2, log: true}
  knoformer.picks: [1, 2, 3]
