"""Loading from Hugging Face, by a model's name, by `name@revision`, or from a folder."""

from pathlib import Path
from typing import Any

from ownwords.errors import OwnwordsError
from ownwords.files import sha256


def folder_checksums(name: str) -> dict[str, str]:
    """What identifies a model that lies in a folder. One on the hub has only its name."""
    files = sorted(Path(name).glob("*")) if Path(name).is_dir() else []
    return {path.name: sha256(path) for path in files if path.is_file()}


def load_pretrained(kind: str, name: str, **options: Any) -> Any:
    """`kind` is one of the Auto classes of transformers, such as `AutoTokenizer`."""
    import transformers  # takes seconds, so only when it is needed

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    path, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    try:
        return getattr(transformers, kind).from_pretrained(
            path, revision=revision or None, **options
        )
    except (OSError, ValueError) as error:
        raise OwnwordsError(
            f"Cannot load the Hugging Face model `{name}`: {str(error).splitlines()[0]} Check its "
            "name in params.yaml and the network, or name a folder that holds the model."
        ) from error
