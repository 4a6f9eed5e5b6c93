rule coffee:
    """Log orders in the simulated coffee shop."""
    input:
        pipeline.inputs("coffee"),
    output:
        pipeline.output("coffee"),
    log:
        pipeline.log("coffee"),
    resources:
        mem_mb=500,
    shell:
        STAGE


rule regulars:
    """Split and label the users with the most dialogues, for the setting real."""
    input:
        pipeline.inputs("regulars"),
    output:
        pipeline.output("regulars"),
    log:
        pipeline.log("regulars"),
    resources:
        mem_mb=500,
    shell:
        STAGE


rule reinforce:
    """Train a model on logged dialogues, weighted by their returns."""
    input:
        pipeline.inputs("reinforce"),
    output:
        pipeline.output("reinforce"),
    log:
        pipeline.log("reinforce"),
    resources:
        mem_mb=1500,
    shell:
        STAGE


rule serve:
    """Let a model answer logged orders and take new ones."""
    input:
        pipeline.inputs("serve"),
    output:
        pipeline.output("serve"),
    log:
        pipeline.log("serve"),
    resources:
        mem_mb=1000,
    shell:
        STAGE


rule yardstick:
    """The same for an agent that follows rules."""
    input:
        pipeline.inputs("yardstick"),
    output:
        pipeline.output("yardstick"),
    log:
        pipeline.log("yardstick"),
    resources:
        mem_mb=500,
    shell:
        STAGE


rule sample:
    """Draw replies to the held-out dialogues of the setting real."""
    input:
        pipeline.inputs("sample"),
    output:
        pipeline.output("sample"),
    log:
        pipeline.log("sample"),
    resources:
        mem_mb=1000,
    shell:
        STAGE


rule phrase_score:
    """Compute the phrase study's metrics and their intervals."""
    input:
        pipeline.inputs("phrase_score"),
    output:
        pipeline.output("phrase_score"),
    log:
        pipeline.log("phrase_score"),
    resources:
        mem_mb=1000,
    shell:
        STAGE
