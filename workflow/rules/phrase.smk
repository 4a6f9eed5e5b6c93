rule coffee:
    """Log orders in the simulated coffee shop."""
    input:
        pipeline.inputs("coffee"),
    output:
        pipeline.output("coffee"),
    log:
        pipeline.log("coffee"),
    localrule: True
    resources:
        **pipeline.resources("coffee"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule regulars:
    """Split and label the users with the most dialogues, for the setting real."""
    input:
        pipeline.inputs("regulars"),
    output:
        pipeline.output("regulars"),
    log:
        pipeline.log("regulars"),
    localrule: True
    resources:
        **pipeline.resources("regulars"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule reinforce:
    """Train a model on logged dialogues, weighted by their returns."""
    input:
        pipeline.inputs("reinforce"),
    output:
        pipeline.output("reinforce"),
    log:
        pipeline.log("reinforce"),
    resources:
        **pipeline.resources("reinforce"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule serve:
    """Let a model answer logged orders and take new ones."""
    input:
        pipeline.inputs("serve"),
    output:
        pipeline.output("serve"),
    log:
        pipeline.log("serve"),
    resources:
        **pipeline.resources("serve"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule yardstick:
    """The same for an agent that follows rules."""
    input:
        pipeline.inputs("yardstick"),
    output:
        pipeline.output("yardstick"),
    log:
        pipeline.log("yardstick"),
    localrule: True
    resources:
        **pipeline.resources("yardstick"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule sample:
    """Draw replies to the held-out dialogues of the setting real."""
    input:
        pipeline.inputs("sample"),
    output:
        pipeline.output("sample"),
    log:
        pipeline.log("sample"),
    resources:
        **pipeline.resources("sample"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)


rule phrase_score:
    """Compute the phrase study's metrics and their intervals."""
    input:
        pipeline.inputs("phrase_score"),
    output:
        pipeline.output("phrase_score"),
    log:
        pipeline.log("phrase_score"),
    resources:
        **pipeline.resources("phrase_score"),
    run:
        pipeline.execute(rule, wildcards, threads, resources)
