"""Checks that C++ includes go one way between the layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What each folder of src/ stands on. It may also include what those stand on.
LAYERS: dict[str, list[str]] = {
    "base": [],
    "types": ["base"],
    "mcap": ["base"],
    "log": ["mcap", "types"],
    "live": ["log"],
    "demo": ["base"],
    "columns": ["base"],
    "decode": ["columns"],
    "store": ["columns", "types"],
    "archetypes": ["decode", "store"],
    "source": ["live", "decode", "store"],
    "cache": ["store"],
    "sql": ["cache"],
    "metrics": ["sql"],
    "views": ["archetypes", "cache"],
    "engine": ["source", "metrics", "types", "views"],
    "server": ["engine"],
    "cli": ["server", "demo"],
}

# A front reaches recordings only through the engine. It may still spell the engine's answers.
FRONTS = {"server", "cli"}
HIDDEN_FROM_FRONTS = {"mcap", "log", "decode", "source", "cache"}

# The only layers that may include each library. None of them is on the robot's side.
LIBRARIES: dict[str, set[str]] = {
    "arrow/": set(LAYERS) - {"base", "types", "mcap", "log", "live", "demo"},
    "simdjson": {"decode", "source", "sql", "metrics", "views", "engine", "server"},
    "google/protobuf/": {"decode"},
    "flatbuffers/": {"decode"},
    "bzlib.h": {"source"},
    "sqlite3.h": {"source"},
    "yaml-cpp/": {"source", "metrics"},
    "lz4": {"mcap", "source"},
    "duckdb": {"sql", "metrics"},
    "nlohmann/": {"live", "metrics"},
    "curl/": {"metrics"},
    "libpq": {"metrics"},
    "assimp/": {"views"},
    "png.h": {"views"},
    "turbojpeg.h": {"views"},
    "webp/": {"views"},
    "boost/": {"live", "views", "server"},
    "openssl/": {"live"},
    "CLI/": {"cli"},
}

# Headers that only users include, each with the library that those users bring.
OPT_IN_HEADERS = {"include/tailrace/protobuf.h": "google/protobuf/"}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def reach(layer: str) -> set[str]:
    return {layer}.union(*map(reach, LAYERS[layer]))


def is_allowed(layer: str | None, bracket: str, header: str) -> bool:
    """`layer` is None for a public header, which may use only its own kind and the system's."""
    if bracket == "<":
        return all(layer in users for name, users in LIBRARIES.items() if header.startswith(name))
    folder = header.split("/")[0]
    if folder == "tailrace":
        return f"include/{header}" not in OPT_IN_HEADERS
    if layer is None or (layer in FRONTS and folder in HIDDEN_FROM_FRONTS):
        return False
    return folder in reach(layer)


def is_opted_in(file: Path, header: str) -> bool:
    library = OPT_IN_HEADERS.get(file.as_posix())
    return library is not None and header.startswith(library)


def violations(root: Path) -> Iterator[str]:
    for path in sorted([*root.glob("src/**/*"), *root.glob("include/**/*")]):
        if path.suffix not in {".h", ".cc"}:
            continue
        name = path.relative_to(root)
        layer = name.parts[1] if name.parts[0] == "src" else None
        if layer is not None and layer not in LAYERS:
            yield f"{name}: {layer} is not a layer"
            continue
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            match = INCLUDE.match(line)
            if not match or is_opted_in(name, match[2]):
                continue
            if not is_allowed(layer, match[1], match[2]):
                yield f"{name}:{number}: {layer or 'a public header'} may not include {match[2]}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).resolve().parent.parent)) or 0)
