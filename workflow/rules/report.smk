rule score:
    """Compute the metrics and their intervals."""
    input:
        pipeline.inputs("score"),
    output:
        pipeline.output("score"),
    log:
        pipeline.log("score"),
    resources:
        **pipeline.resources("score"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule report:
    """Write the tables, figures and pages."""
    input:
        pipeline.inputs("report"),
    output:
        pipeline.output("report"),
        report(pipeline.output("report", "report.html"), category="Report"),
    log:
        pipeline.log("report"),
    localrule: True
    resources:
        **pipeline.resources("report"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule publish:
    """Copy the parts of the report that hold no corpus text to reports/published/<preset>/."""
    input:
        pipeline.stamps(),
    log:
        pipeline.log("publish", "publish"),
    localrule: True
    shell:
        pipeline.command(f"publish --key {pipeline.plan.report.key}")
