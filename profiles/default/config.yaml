# Snakemake reads this profile by itself. docs/pipeline.md gives the reasons at length.

# Parameters and code are in each artifact's name, so nothing else need trigger a rerun.
rerun-triggers: [mtime]
# A job's folder appears whole or not at all.
ignore-incomplete: true
# The Snakefile takes a lock that a crash releases.
nolock: true
scheduler: greedy
# Jobs report their own progress; Snakemake's list of each one's files would bury it.
quiet: [rules, host]
# A rule's `run` only starts a process and watches it.
force-use-threads: true
