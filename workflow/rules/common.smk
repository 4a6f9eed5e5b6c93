STAGE = pipeline.command("stage {rule} --job {wildcards.job:q} --threads {threads}")

# Enough for a job that runs a model: torch itself, then weights and activations by the width.
MODEL_MB = 500 + 8 * pipeline.config.model.width
