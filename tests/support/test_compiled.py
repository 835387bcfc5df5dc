import shutil
import subprocess
import sys

from lsc_core._support.files import PACKAGE


def test_a_kernel_is_rebuilt_when_a_file_that_it_uses_changes(tmp_path):
    """Numba alone would keep the old constant."""
    shutil.copytree(PACKAGE, tmp_path / "lsc_core", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "probe.py").write_text(
        "from lsc_core._support.compiled import compiled\n"
        "from lsc_core.training.kernel import SHARE\n"
        "@compiled()\n"
        "def share(): return SHARE\n"
        "print(share(), len(share.stats.cache_hits))"
    )

    def probe():
        return subprocess.check_output([sys.executable, "probe.py"], cwd=tmp_path, text=True).split()

    assert [probe(), probe()] == [["2", "0"], ["2", "1"]]
    with (tmp_path / "lsc_core/training/kernel.py").open("a") as file:
        file.write("SHARE = 8\n")
    assert probe() == ["8", "0"]
