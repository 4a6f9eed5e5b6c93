# Snakemake defines the graph and decides what to rerun; DVC versions what comes out.
stages:
  all:
    # `done` only answers sooner when there is nothing to compute.
    cmd: ownwords done || snakemake --cores 8 all
    # DVC cannot see OWNWORDS_DATA or the installed libraries. Snakemake can.
    always_changed: true
    deps:
      - Snakefile
      - workflow
      - src
    params:
      - params.yaml:
    outs:
      - data/${preset}:
          persist: true
      - reports/${preset}:
          persist: true
metrics:
  - reports/${preset}/metrics.json
plots:
  - reports/${preset}/perplexity.csv:
      template: bar_horizontal
      x: perplexity
      y: run
  - reports/${preset}/figures
