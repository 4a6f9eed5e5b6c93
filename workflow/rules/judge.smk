rule judge:
    """Train the NLI judge, or take a ready one, and measure its accuracy."""
    input:
        pipeline.inputs("judge"),
    output:
        pipeline.output("judge"),
    log:
        pipeline.log("judge"),
    threads: 2
    resources:
        **pipeline.resources("judge"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule consistency:
    """Judge each distinct pair of a reply and a persona sentence."""
    input:
        pipeline.inputs("consistency"),
    output:
        pipeline.output("consistency"),
    log:
        pipeline.log("consistency"),
    threads: 8
    resources:
        **pipeline.resources("consistency"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)
