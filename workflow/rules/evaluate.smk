rule tune:
    """Choose the step size and passes of adaptation on validation users."""
    input:
        pipeline.inputs("tune"),
    output:
        pipeline.output("tune"),
    log:
        pipeline.log("tune"),
    threads: 4
    resources:
        **pipeline.resources("tune"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule evaluate:
    """Prune, adapt, score and decode for a shard of unseen users."""
    input:
        pipeline.inputs("evaluate"),
    output:
        pipeline.output("evaluate"),
    log:
        pipeline.log("evaluate"),
    threads: 2
    resources:
        **pipeline.resources("evaluate"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule sweep:
    """Vary the support, the adaptation and the pruning threshold, for a shard of users."""
    input:
        pipeline.inputs("sweep"),
    output:
        pipeline.output("sweep"),
    log:
        pipeline.log("sweep"),
    threads: 2
    resources:
        **pipeline.resources("sweep"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)
