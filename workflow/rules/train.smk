rule supervised:
    """Train on all users' dialogues, mixed."""
    input:
        pipeline.inputs("supervised"),
    output:
        pipeline.output("supervised"),
    log:
        pipeline.log("supervised"),
    threads: pipeline.config.supervised.parts
    resources:
        **pipeline.resources("supervised"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule pretrain:
    """Meta-learn, with one structure for everyone."""
    input:
        pipeline.inputs("pretrain"),
    output:
        pipeline.output("pretrain"),
    log:
        pipeline.log("pretrain"),
    threads: 4
    resources:
        **pipeline.resources("pretrain"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule prune:
    """Find the private structures of a shard of users."""
    input:
        pipeline.inputs("prune"),
    output:
        pipeline.output("prune"),
    log:
        pipeline.log("prune"),
    threads: 2
    resources:
        **pipeline.resources("prune"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule joint:
    """Meta-learn with each user's structure, until validation stops improving."""
    input:
        pipeline.inputs("joint"),
    output:
        pipeline.output("joint"),
    log:
        pipeline.log("joint"),
    threads: 4
    resources:
        **pipeline.resources("joint"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule population:
    """Measure how much each private edge matters to training users at large."""
    input:
        pipeline.inputs("population"),
    output:
        pipeline.output("population"),
    log:
        pipeline.log("population"),
    threads: 4
    resources:
        **pipeline.resources("population"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule gate:
    """Train the gate between a model and its users' memories."""
    input:
        pipeline.inputs("gate"),
    output:
        pipeline.output("gate"),
    log:
        pipeline.log("gate"),
    threads: 4
    resources:
        **pipeline.resources("gate"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)
