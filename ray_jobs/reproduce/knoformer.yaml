title: Knoformer (Liu et al. 2021)
datasets:
  wizard: The paper trains on 18,430 dialogues.
  holl-e: The paper trains on 7,228 dialogues, with the pools of Kim et al., which ours approximate.

systems:
  full: {}
  # These two read neither o nor λ. Without them, one model serves both of Wizard's test sets.
  no-knowledge: {knoformer: {selection: none, picks: 1, weak_weight: 0}}
  tfidf-20: {knoformer: {selection: tfidf-20, picks: 20, weak_weight: 0}}
  tfidf: {knoformer.selection: tfidf}
  random: {knoformer.selection: random}
  no-weak-label: {knoformer.weak_weight: 0}
  alternating: {knoformer.alternate: 100} # The paper states no period.
  one-reward: {knoformer.reward: episode}

smoke:
  encoder: {name: tiny}
  knoformer: {name: tiny, batch: 4, max_steps: 4, validations: 1, validation_size: 4}

tables:
  - &test
    title: "Table 2: Wizard of Wikipedia, test seen"
    data: wizard
    recipe: knoformer-paper-seen
    split: test
    columns: {F1: f1, BLEU-1: bleu-1, BLEU-2: bleu-2, BLEU-3: bleu-3, Div-1: div-1, Div-2: div-2}
    rows:
      BART: {system: no-knowledge, published: [24.0, 22.4, 10.2, 5.0, 6.0, 23.8]}
      BART+KnowledGPT: {published: [26.2, 25.6, 13.6, 8.8, 7.8, 24.6]}
      BART+TF-IDF: {system: tfidf-20, published: [24.8, 23.3, 11.0, 5.9, 7.1, 29.8]}
      BART+TF-IDF, top o: {system: tfidf}
      BART+PIPM: {published: [25.0, 23.6, 11.3, 6.1, 7.0, 28.7]}
      Knoformer: {system: full, published: [27.4, 26.4, 14.3, 9.2, 7.9, 32.1]}
    caveats:
      - &metrics The paper says only that it uses NLTK. We lower-case, and keep punctuation.
      - &beams It decodes with 1 to 5 beams, without saying how many for which figure.

  - <<: *test
    title: "Table 3: Wizard of Wikipedia, test unseen"
    recipe: knoformer-paper-unseen
    split: test-unseen
    rows:
      BART: {system: no-knowledge, published: [23.1, 21.6, 9.5, 4.7, 4.5, 19.6]}
      BART+KnowledGPT: {published: [24.7, 24.6, 12.6, 7.8, 4.9, 23.6]}
      BART+TF-IDF: {system: tfidf-20, published: [23.5, 22.3, 10.0, 5.4, 5.1, 21.4]}
      BART+TF-IDF, top o: {system: tfidf}
      BART+PIPM: {published: [24.0, 23.0, 10.5, 5.6, 4.7, 20.8]}
      Knoformer: {system: full, published: [25.4, 24.8, 12.6, 8.0, 5.1, 23.1]}

  - <<: *test
    title: "Table 4: Holl-E"
    data: holl-e
    recipe: knoformer-paper-holl-e
    rows:
      BART: {system: no-knowledge, published: [24.7, 20.6, 11.5, 5.2, 4.0, 16.1]}
      BART+TF-IDF: {system: tfidf-20, published: [27.8, 25.0, 11.0, 5.9, 7.1, 28.3]}
      BART+TF-IDF, top o: {system: tfidf}
      BART+PIPM: {published: [36.3, 33.4, 27.5, 24.6, 4.6, 20.8]}
      Knoformer: {system: full, published: [39.5, 37.9, 31.0, 28.4, 7.0, 25.8]}

  - &ablations
    title: "Table 6: ablations on Wizard of Wikipedia, seen"
    data: wizard
    recipe: knoformer-paper-seen
    split: valid
    columns: {F1: f1, BLEU-1: bleu-1, BLEU-3: bleu-3}
    rows:
      Knoformer: {system: full, published: [27.1, 26.5, 9.2]}
      Random selection: {system: random, published: [24.6, 23.1, 5.9]}
      No weak label: {system: no-weak-label, published: [26.8, 26.3, 8.5]}
      Not joint: {system: alternating, published: [26.9, 26.3, 9.1]}
      One reward: {system: one-reward, published: [26.2, 25.7, 8.2]}
    caveats:
      - *metrics
      - *beams
      - Its header says "Test", and its caption and text say validation, which we follow.

  - <<: *ablations
    title: "Table 6: ablations on Wizard of Wikipedia, unseen"
    recipe: knoformer-paper-unseen
    split: valid-unseen
    rows:
      Knoformer: {system: full, published: [25.3, 24.6, 8.2]}
      Random selection: {system: random, published: [23.6, 22.1, 5.3]}
      No weak label: {system: no-weak-label, published: [24.9, 24.1, 7.6]}
      Not joint: {system: alternating, published: [25.1, 24.3, 8.0]}
      One reward: {system: one-reward, published: [24.1, 23.4, 7.3]}
