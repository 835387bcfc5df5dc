"""Files that are not shipped: taken from `LSC_DATA`, or else downloaded once into the cache."""

import os
import zipfile
from pathlib import Path

from lsc_core._support import cache
from lsc_core._support.errors import LscError
from lsc_core._support.progress import progress


def given(name: str) -> Path | None:
    """The user's own copy of a file, if the folder `LSC_DATA` has one."""
    folder = os.environ.get("LSC_DATA")
    return path if folder and (path := Path(folder).expanduser() / name).is_file() else None


def fetch(url: str, name: str) -> Path:
    """A local copy of `url`. If `LSC_MIRROR` is set, `name` is fetched from under that address instead.

    A server that states no length can cut a file short unnoticed. A zip is checked here; check any other
    file on each use, and `discard` it if it is damaged.
    """
    if path := given(name):
        return path
    import pooch

    mirror = os.environ.get("LSC_MIRROR")
    source = f"{mirror.rstrip('/')}/{name}" if mirror else url
    pooch.get_logger().setLevel("WARNING")  # it would print local paths into notebooks
    try:
        with progress(f"Downloading {name}", total=1) as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar)
            folder = cache.folder() / "downloads"
            path = Path(pooch.retrieve(source, None, name, folder, downloader=downloader))
    except OSError as error:
        raise LscError(
            f"Could not download {name} ({type(error).__name__}). Try again, or save {url} under that "
            "name in a folder and set LSC_DATA to the folder."
        ) from error
    if name.endswith(".zip") and not zipfile.is_zipfile(path):  # its directory is at the very end
        raise discard(url, name)
    return path


def discard(url: str, name: str) -> LscError:
    """The error to raise for a damaged file. A download is deleted; the user's own copy never is."""
    if given(name):
        return LscError(f"{name} in LSC_DATA is damaged. Replace it from {url}")
    (cache.folder() / "downloads" / name).unlink(missing_ok=True)
    return LscError(f"The download of {name} was damaged and has been deleted. Run again to fetch it afresh.")
