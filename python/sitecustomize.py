"""Makes the Python of `./run` load its own environment's libstdc++. It is not part of the package.

A process gets the first libstdc++ that anything asks for. A wheel such as pyarrow finds the
system's, which may be too old for the environment's libraries, such as DuckDB.
"""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path


def load_own_libstdcxx() -> None:
    library = Path(sys.base_prefix, "lib/libstdc++.so.6")
    if library.exists():
        import ctypes

        ctypes.CDLL(str(library))


def run_hidden_sitecustomize() -> None:
    """Python imports only the first module of this name."""
    folders = [Path(entry).absolute() for entry in sys.path]
    later = folders[folders.index(Path(__file__).absolute().parent) + 1 :]
    spec = importlib.machinery.PathFinder.find_spec(__name__, list(map(str, later)))
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


load_own_libstdcxx()
run_hidden_sitecustomize()
