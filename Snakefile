# ownwords: from dialogues to a report. `params.yaml` says what to run.
#
# Each rule calls the stage of its name. Which jobs exist, and what each needs, is planned in
# `src/ownwords/pipeline/`, starting from `plan.py`.

import os
import sys

sys.path.insert(0, os.path.abspath("src"))  # a checkout runs its own source

from ownwords.pipeline.workflow import Run

pipeline = Run("params.yaml", workflow, ancient)


include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/judge.smk"
include: "workflow/rules/phrase.smk"
include: "workflow/rules/report.smk"


onstart:
    pipeline.lock()


onerror:
    pipeline.explain_failures()


rule all:
    """Put the report in reports/<preset>/, and record the run with DVC."""
    input:
        pipeline.stamps(),
    log:
        pipeline.log("all", "all"),
    localrule: True
    run:
        pipeline.finish(lambda command: shell(command, log=log))
