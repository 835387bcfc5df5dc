"""Build gensim from its source and install it for the Python that runs this. It needs a C and C++ compiler.

gensim 4.4 has no wheel for Python 3.14 or later, and the C files in its source are too old to compile there.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

VERSION = "4.4.0"


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def drop_lines(path: Path, word: str) -> None:
    lines = path.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if word not in line), "utf-8")


with tempfile.TemporaryDirectory() as folder:
    pip("download", "--no-deps", "--no-binary", "gensim", "--dest", folder, f"gensim=={VERSION}")
    with tarfile.open(Path(folder, f"gensim-{VERSION}.tar.gz")) as archive:
        archive.extractall(folder)
    source = Path(folder, f"gensim-{VERSION}")
    # Without its C files, gensim's own build has Cython write new ones.
    for stale in [*source.glob("gensim/**/*.c"), *source.glob("gensim/**/*.cpp")]:
        stale.unlink()
    # The source has no Cython file for the index of edit distances, which word vectors do not use.
    drop_lines(source / "setup.py", "similarities.fastss")
    drop_lines(source / "gensim/similarities/__init__.py", "LevenshteinSimilarityIndex")
    pip("install", source)
