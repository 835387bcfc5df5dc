"""`lsc train`: one SGNS space for a whole corpus."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsc_core.corpus.read import read_corpus
from lsc_core.errors import LscError
from lsc_core.extraction import Pairs
from lsc_core.files import replacing
from lsc_core.space import Space
from lsc_core.training.sgns import SGNS
from lsc_core.workflow.record import make_record, to_json


def train(source: str, out: Path, sgns: SGNS, window: int, seed: int, **reading: Any) -> Space:
    """Write the vectors to `out`, and beside it, as `out`.json, what they came from."""
    record = out.with_name(f"{out.name}.json")
    ours = record.is_file() and b'"lsc_core"' in record.read_bytes()
    for path in (out, record):
        if path.exists() and path.stat().st_size and not ours:
            raise LscError(f"{path.name} exists and is not from lsc train. Move it, or choose another --out.")
    with replacing(record) as scratch:
        scratch.touch()  # a folder that cannot be written to should show before training
        corpus = read_corpus(source, dated=False, **reading)
        space = sgns.train(Pairs(corpus, window), seed)
        space.save_word2vec(out)
        scratch.write_bytes(
            to_json(make_record(asdict(sgns) | reading | {"window": window, "seed": seed}, corpus=corpus))
        )
    return space
