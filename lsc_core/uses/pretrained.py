"""A pretrained model's files: from a folder, or fetched once from Hugging Face."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

from lsc_core._support.errors import LscError
from lsc_core._support.files import sha256

FILES = CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"


class Pretrained(NamedTuple):
    """`revision` is the commit on Hugging Face, or empty for a folder. `sha256` is that of the weights."""

    name: str
    folder: Path
    revision: str
    sha256: str

    def damaged(self, file: str) -> LscError:
        """The error for a file that cannot be read."""
        where = self.folder.parents[1] if self.revision else self.folder
        remedy = f"delete {where} to fetch it afresh" if self.revision else f"copy it to {where} again"
        return LscError(f"{file} of the model {self.name} is damaged: {remedy}.")


def find(name: str | Path) -> Pretrained:
    """The model in the folder `name`, or else the one that has this name on Hugging Face."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise LscError(f"The folder {name} is not a model: it lacks {' and '.join(missing)}.")
        return Pretrained(folder.resolve().name, folder, "", sha256(folder / WEIGHTS))
    *_, weights = (_fetch(str(name), file) for file in FILES)
    model = Pretrained(str(name), weights.parent, weights.parent.name, sha256(weights))
    # Hugging Face stores a large file under its hash.
    if re.fullmatch("[0-9a-f]{64}", stored := weights.resolve().name) and stored != model.sha256:
        raise model.damaged(WEIGHTS)
    return model


def _fetch(name: str, file: str) -> Path:
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    log = logging.getLogger("huggingface_hub")
    level = log.level
    log.setLevel(logging.CRITICAL)  # it would report each retry, and we say what went wrong once
    try:
        # A model that is here needs no network, and is not exchanged for a newer revision unasked.
        kept = try_to_load_from_cache(name, file)
        return Path(kept if isinstance(kept, str) else hf_hub_download(name, file))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise LscError(f"{name!r} is neither a folder nor a public model on Hugging Face.") from error
    except errors.RemoteEntryNotFoundError as error:
        raise LscError(f"The model {name} cannot be used, as it has no {file}.") from error
    except Exception as error:  # the client has many kinds for a broken connection or a full disk
        raise LscError(
            f"Could not download the model {name!r} from Hugging Face: check its name and your connection, "
            f"or give as the encoder a folder that has its {CONFIG}, {TOKENIZER} and {WEIGHTS}."
        ) from error
    finally:
        log.setLevel(level)
