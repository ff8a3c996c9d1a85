title: CLICK (Yang et al., EACL 2023)
datasets:
  redial: The paper splits 10,006 dialogues 8:1:1, and doesn't say which went where.

systems:
  full: {}
  no-relevance: {contrastive.loss: infonce, generators: []} # No table has its replies.
  no-pretraining: {pretraining: false}
  no-cross-attention: {click.cross_attention: false}
  no-generator-pretraining: {rationales.enabled: false}

smoke:
  encoder: {name: tiny, max_tokens: 64}
  graph: {width: 16}
  click: {name: tiny, context_tokens: 32}
  contrastive: &brief {batch: 8, max_steps: 4, validations: 1, validation_size: 8}
  recommender: *brief
  rationales: *brief
  explainer: *brief

tables:
  - title: "Table 1: recommendation"
    data: redial
    recipe: click-paper
    split: test
    section: recommendation
    count: [cases, recommendation.standard.cases]
    columns:
      R@1: standard.recall@1
      R@10: standard.recall@10
      R@50: standard.recall@50
      No mention R@1: no_mention.recall@1
      No mention R@10: no_mention.recall@10
      No mention R@50: no_mention.recall@50
      Diversity: standard.diversity
    rows:
      REDIAL: {published: [2.3, 13.2, 29.7, null, null, null, 5.8]}
      KBRD: {published: [3.0, 15.8, 33.8, 1.5, 5.1, 12.2, 11.2]}
      KGSF: {published: [3.9, 18.3, 37.8, 2.6, 9.7, 20.1, 12.2]}
      CR-Walker: {published: [4.0, 18.7, 37.6, 2.4, 10.2, 19.8, 14.9]}
      C2CRS: {published: [5.2, 22.9, 40.7, 2.1, 8.9, 18.3, 13.9]}
      GPT-2: {published: [2.3, 14.5, 31.5, 1.6, 7.9, 16.3, 9.9]}
      GPT-2 (+Reddit): {published: [2.5, 15.2, 32.1, 1.9, 8.5, 17.1, 11.1]}
      BERT: {published: [3.0, 15.3, 34.4, 1.9, 8.7, 17.5, 10.3]}
      BERT (+Reddit): {published: [3.2, 16.9, 35.2, 2.1, 9.2, 18.3, 11.8]}
      BART: {published: [3.3, 17.1, 36.3, 2.1, 9.0, 18.0, 11.4]}
      BART (+Reddit): {published: [3.6, 18.3, 37.5, 2.3, 9.5, 18.9, 12.7]}
      Popularity: {system: full, section: baselines.popularity}
      Repeat: {system: full, section: baselines.repeat}
      Co-occurrence: {system: full, section: baselines.co-occurrence}
      CLICK: {system: full, published: [5.5, 23.8, 43.2, 3.5, 14.9, 28.9, 18.3]}
      w/o relevance: {system: no-relevance, published: [5.3, 23.1, 41.1, 3.3, 13.2, 26.7, 16.9]}
      w/o pre-training: {system: no-pretraining, published: [4.2, 19.2, 38.1, 2.5, 10.0, 20.3, 14.7]}
    caveats:
      - The paper has other cases and candidates, and its own graph. Compare the gaps between rows.
      - &training It pre-trains on Penha and Hauff's Reddit set, and states no numbers of epochs.
      - Its diversity is defined in words alone. Ours is distinct top items over cases.

  - title: "Table 2: replies"
    data: redial
    recipe: click-paper
    split: test
    fractions: true
    columns: {BLEU: bleu, Dist-2: dist-2, Dist-3: dist-3, Dist-4: dist-4}
    rows:
      REDIAL: {published: [0.229, 0.215, 0.247, 0.234]}
      KBRD: {published: [0.231, 0.281, 0.376, 0.438]}
      KGSF: {published: [0.239, 0.320, 0.432, 0.519]}
      CR-Walker: {published: [0.271, 0.361, 0.493, 0.573]}
      C2CRS: {published: [0.251, 0.339, 0.455, 0.538]}
      GPT-2: {published: [0.247, 0.352, 0.474, 0.521]}
      GPT-2 (+Reddit): {published: [0.261, 0.359, 0.481, 0.536]}
      BART: {published: [0.249, 0.354, 0.486, 0.528]}
      BART (+Reddit): {published: [0.262, 0.357, 0.492, 0.539]}
      CLICK: {system: full, published: [0.308, 0.380, 0.521, 0.598]}
      w/o gen. cross-att: {system: no-cross-attention, published: [0.296, 0.371, 0.510, 0.589]}
      w/o gen. pre-training: {system: no-generator-pretraining, published: [0.289, 0.364, 0.503, 0.583]}
      w/o pre-training: {system: no-pretraining, published: [0.281, 0.359, 0.497, 0.579]}
    caveats:
      - The paper doesn't say how it computes BLEU and Dist, so the figures are not comparable.
      - Ours are corpus BLEU up to 4-grams, and distinct word n-grams over all of them.
      - *training
      - The paper's ratings by people are left out.
