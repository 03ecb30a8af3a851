"""Find the language models: fetch each once, convert it, and keep it in a cache outside the data folder."""

import hashlib
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

# Part of each cached folder's name: raise it when `conversion` writes something different.
FORMAT = 1
SOURCE_FILES = [
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "sentencepiece.bpe.model",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
]


class ModelError(Exception):
    """A model cannot be fetched or used. The message says what to do about it."""


@dataclass(frozen=True)
class Role:
    """A job that a model does, and the environment variable that can name another model for it."""

    variable: str
    default: str

    @property
    def name(self) -> str:
        return os.environ.get(self.variable) or self.default


ENCODER = Role("MNEMOSYNE_ENCODER", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
JUDGE = Role("MNEMOSYNE_JUDGE", "cross-encoder/nli-MiniLM2-L6-H768")
# A larger and slower judge, for the few cases that the small models cannot settle.
EXAMINER = Role("MNEMOSYNE_EXAMINER", "FacebookAI/roberta-large-mnli")
ROLES = (ENCODER, JUDGE, EXAMINER)


def prepare() -> None:
    """Fetch and convert whichever models are not cached yet, with progress on standard error."""
    for role in ROLES:
        converted(role)


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "mnemosyne" / "models"
    return Path(os.environ.get("MNEMOSYNE_MODEL_CACHE") or default).expanduser()


def fingerprint(role: Role) -> str:
    """A short name for the model in this role. Vectors and weights made with another do not fit it."""
    return hashlib.sha256(f"{FORMAT}:{role.name}".encode()).hexdigest()[:12]


def converted(role: Role) -> Path:
    """The folder of the converted model. Once it exists, nothing but the folder is looked at.

    The folder appears by one rename, so a process that is killed leaves no half-written model, and
    the lock makes other processes wait for the first instead of repeating its work.
    """
    target = cache_folder() / f"{Path(role.name).name}-{fingerprint(role)}"
    if target.is_dir():
        return target
    from memory.language.conversion import convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            source, draft = _source(role), Path(f"{target}.draft")
            print(f"Converting {role.name} for this machine (once only)", file=sys.stderr, flush=True)
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                convert(source, draft)
            except Exception as error:  # Three libraries read these files, each with errors of its own.
                raise ModelError(
                    f"{role.variable}: {role.name} could not be converted ({error!r}). It must be a BERT or "
                    "RoBERTa model with config.json, model.safetensors and tokenizer.json."
                ) from error
            for file in draft.iterdir():
                with file.open("rb") as written:
                    os.fsync(written.fileno())
            draft.rename(target)
    return target


def _source(role: Role) -> Path:
    folder = Path(role.name).expanduser()
    if folder.is_dir():
        return folder
    from huggingface_hub import snapshot_download

    print(f"Downloading {role.name}", file=sys.stderr, flush=True)
    try:
        return Path(snapshot_download(role.name, allow_patterns=SOURCE_FILES))
    except Exception as error:  # The client's errors and its HTTP library's share no base class.
        raise ModelError(
            f"{role.name} is not a folder, and could not be downloaded from Hugging Face ({error}). "
            f"Check the network, or set {role.variable} to a folder that holds the model."
        ) from error
