"""`lsc train`: one SGNS space for a whole corpus."""

import io
import json
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lsc_core._support.files import replacing, sha256
from lsc_core.corpus.read import read_corpus
from lsc_core.extraction import Pairs
from lsc_core.notebook.display import tell_reading
from lsc_core.notebook.output import check_ours
from lsc_core.notebook.record import make_record, to_json
from lsc_core.space import Space
from lsc_core.training.sgns import SGNS


def train(source: str, out: Path, sgns: SGNS, window: int, seed: int, **reading: Any) -> Space:
    """Write the vectors to `out`, and beside it, as `out`.json, what they came from."""
    beside = out.with_name(f"{out.name}.json")
    _check(out, beside)
    corpus = read_corpus(source, dated=False, **reading)
    tell_reading(corpus)
    out.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out.parent).close()  # a folder that cannot be written to should show now
    space = sgns.train(Pairs(corpus, window), seed)
    record = make_record(asdict(sgns) | reading | {"window": window, "seed": seed}, corpus=corpus)
    _check(out, beside)
    # The old vectors go first and the new come last, so that none are ever beside another run's record.
    with replacing(out) as vectors, replacing(beside) as described:
        space.save_word2vec(vectors)
        described.write_bytes(to_json(record | {"sha256": sha256(vectors)}))
        out.unlink(missing_ok=True)
    return space


def _check(out: Path, beside: Path) -> None:
    """Refuse to replace anything but an empty file, our record, and the vectors that it describes."""
    ours = [sha256(io.BytesIO())]
    with suppress(OSError, ValueError, LookupError, TypeError):
        if beside.is_file() and "lsc_core" in (record := json.loads(beside.read_bytes()))["versions"]:
            ours.append(sha256(beside))
            ours.append(record.get("sha256") or sha256(out))  # without a hash it is taken at its word
    check_ours(out, ours)
    check_ours(beside, ours)
