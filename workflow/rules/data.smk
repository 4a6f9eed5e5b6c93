rule download:
    """Fetch all that the preset needs, ahead of a run without a network."""
    log:
        pipeline.log("download", "download"),
    localrule: True
    shell:
        pipeline.command("download")


rule generate:
    """Generate a corpus of invented users."""
    input:
        pipeline.inputs("generate"),
    output:
        pipeline.output("generate"),
    log:
        pipeline.log("generate"),
    localrule: True
    resources:
        **pipeline.resources("generate"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule corpus:
    """Fetch and read Persona-Chat, and split it by user."""
    input:
        pipeline.inputs("corpus"),
    output:
        pipeline.output("corpus"),
    log:
        pipeline.log("corpus"),
    localrule: True
    resources:
        **pipeline.resources("corpus"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule chats:
    """Read a chat log of your own, and split it by user."""
    input:
        pipeline.inputs("chats"),
    output:
        pipeline.output("chats"),
    log:
        pipeline.log("chats"),
    localrule: True
    resources:
        **pipeline.resources("chats"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule vectors:
    """Look up pretrained word vectors."""
    input:
        pipeline.inputs("vectors"),
    output:
        pipeline.output("vectors"),
    log:
        pipeline.log("vectors"),
    localrule: True
    resources:
        **pipeline.resources("vectors"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)
