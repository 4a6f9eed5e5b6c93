rule score:
    """Compute the metrics and their intervals."""
    input:
        pipeline.inputs("score"),
    output:
        pipeline.output("score"),
    log:
        pipeline.log("score"),
    resources:
        mem_mb=MODEL_MB,
    shell:
        STAGE


rule report:
    """Write the tables, figures and pages."""
    input:
        pipeline.inputs("report"),
    output:
        pipeline.output("report"),
    log:
        pipeline.log("report"),
    resources:
        mem_mb=1000,
    shell:
        STAGE


rule publish:
    """Copy the parts of the report that hold no corpus text to reports/published/<preset>/."""
    input:
        pipeline.stamps(),
    log:
        pipeline.log("publish", "publish"),
    localrule: True
    shell:
        pipeline.command(f"publish --key {pipeline.plan.report.key}")
