"""The error that users see."""


class OwnwordsError(Exception):
    """A problem that the user can fix. The message is one paragraph: the cause, and what to do."""


def diverged(what: str, key: str) -> OwnwordsError:
    return OwnwordsError(
        f"{what}: the model has diverged. Lower {key} in params.yaml and run again."
    )


def changed_while_running() -> OwnwordsError:
    return OwnwordsError(
        "The parameters, the code or the data changed while the pipeline was running. Run it "
        "again; whatever is still valid is kept."
    )
