# Every parameter of the pipeline; docs/parameters.md explains each.
# A key stands either here at the top, where all presets share it, or in each preset.
preset: quick

meta:
  order: first
  users_per_step: 16
  learning_rate: 0.0003
  weight_decay: 0.0
  clip: 2.0
  inner:
    learning_rate: 0.01
    dialogues_per_step: 2

prune:
  threshold: 0.075
  l1: 0.001
  passes: 5
  learning_rate: 0.01
  dialogues_per_step: 2
  unit: edge
  applies_to: network

adapt:
  dialogues_per_step: 2
  clip: 2.0

decode:
  beam: 5
  max_words: 20
  length_penalty: 0.0

resamples: 2000
checkpoint_seconds: 60

presets:
  # Generated users, and no network.
  quick:
    corpus: {name: generated, train_users: 48, valid_users: 8, test_users: 12, seed: 0}
    vocabulary: {words: all, splits: train}
    vectors: random
    model: {width: 32, encoder_layers: 1, dropout: 0.1}
    supervised:
      epochs: 10
      patience: 3
      learning_rate: 0.02
      anneal: true
      weight_decay: 0.01
      clip: 2.0
      dialogues_per_step: 16
      parts: 1
      both_speakers: true
    schedule: {start: supervised, pretrain_epochs: 1, joint_epochs: 2, patience: 1}
    tune: {users: all, learning_rates: [0.1, 0.3], max_passes: 3}
    evaluate: {users: test, folds: 1, swaps: 3}
    shards: {prune: 2, evaluate: 2}
    seeds: [0]
    settings: all
    methods: all

  # Persona-Chat with every user, at a size that two cores can train.
  cpu:
    corpus: {name: personachat}
    vocabulary: {words: 5000, splits: train}
    vectors: sentence-transformers/all-MiniLM-L6-v2
    model: {width: 128, encoder_layers: 1, dropout: 0.1}
    supervised:
      epochs: 3
      patience: 3
      learning_rate: 0.008
      anneal: true
      weight_decay: 0.01
      clip: 2.0
      dialogues_per_step: 8
      parts: 2
      both_speakers: true
    schedule: {start: supervised, pretrain_epochs: 1, joint_epochs: 2, patience: 1}
    tune: {users: 24, learning_rates: [0.03, 0.1, 0.3], max_passes: 3}
    evaluate: {users: test, folds: 1, swaps: 3}
    shards: {prune: 4, evaluate: 2}
    seeds: [0]
    settings: all
    methods: all

  # The published sizes, for a GPU or a cluster.
  paper:
    corpus: {name: personachat}
    vocabulary: {words: all, splits: all}
    vectors: glove
    model: {width: 300, encoder_layers: 4, dropout: 0.2}
    supervised:
      epochs: 100
      patience: 10
      learning_rate: 0.001
      anneal: false
      weight_decay: 0.0
      clip: 2.0
      dialogues_per_step: 2
      parts: 1
      both_speakers: false
    schedule: {start: random, pretrain_epochs: 10, joint_epochs: 100, patience: 10}
    tune: {users: all, learning_rates: [0.01, 0.03, 0.1, 0.3], max_passes: 10}
    evaluate: {users: test, folds: all, swaps: 3}
    shards: {prune: 16, evaluate: 10}
    seeds: [0, 1, 2, 3, 4]
    settings: all
    methods: all
