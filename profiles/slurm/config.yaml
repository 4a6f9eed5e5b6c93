# snakemake --profile profiles/slurm all, or SNAKEMAKE_PROFILE=profiles/slurm dvc repro
# profiles/default still applies. docs/cluster.md explains both.
executor: slurm
jobs: 100
local-cores: 2
# Each retry goes on from the checkpoint, with more memory and time.
retries: 3
keep-going: true
latency-wait: 60
# The default, sacct, hangs on a cluster without accounting.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 20
# A phrase model is trained and tested within a minute or two, so all of that is one job.
groups:
  reinforce: phrase
  serve: phrase
  sample: phrase

# To use GPUs, say how many at once, and name your partitions in partitions.yaml:
# resources: {gpu: 8}
# slurm-partition-config: profiles/slurm/partitions.yaml

# If your cluster needs an account:
# default-resources: {slurm_account: my-project}
