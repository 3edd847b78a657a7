"""The licences of all that the packages hold of other people's work."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

# Compiled into our own files, so that no library shows them.
COMPILED_IN = {"cli11", "flatbuffers", "libboost-headers", "nanobind", "nlohmann_json"}


def notice(name: str, version: str, licence: str, files: Iterable[Path]) -> str:
    texts = [path.read_text(errors="replace").strip() for path in sorted(files) if path.is_file()]
    # SQLite's word for the public domain.
    if not texts and licence != "blessing":
        raise FileNotFoundError(f"no licence text of {name} is left: install the environment anew")
    return "\n\n".join([f"{'=' * 80}\n{name} {version} ({licence})\n{'=' * 80}", *texts])


def gpl_text(prefix: Path) -> Path:
    """The package of libstdc++ has only the exception to the GPL. The linker's has the rest."""
    (record,) = prefix.glob("conda-meta/ld_impl_linux-64-*.json")
    return Path(json.loads(record.read_text())["extracted_package_dir"], "info/licenses/COPYING3")


def conda_notices(prefix: Path, libraries: set[Path]) -> Iterator[str]:
    unclaimed = {str(path.relative_to(prefix.resolve())) for path in libraries}
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] in COMPILED_IN or not unclaimed.isdisjoint(package["files"]):
            unclaimed.difference_update(package["files"])
            info = Path(package["extracted_package_dir"], "info")
            files = [*info.glob("licenses/**/*")]
            files += [prefix / f for f in package["files"] if f.startswith("share/licenses/")]
            if package["name"] == "libstdcxx":
                files.append(gpl_text(prefix))
            text = notice(package["name"], package["version"], package["license"], files)
            home = json.loads((info / "about.json").read_text()).get("home", "conda-forge")
            yield f"{text}\n\nIts source, with the licences of any code that it includes: {home}"
    if unclaimed:
        raise LookupError(f"no package has {', '.join(unclaimed)}, so its licence is unknown")


def arrow_notice(pyarrow: Path) -> str:
    (record,) = pyarrow.parent.glob("pyarrow-*.dist-info")
    return notice(
        "Apache Arrow", record.stem.split("-")[1], "Apache-2.0", record.glob("licenses/*")
    )


def viewer_notices(viewer: Path) -> Iterator[str]:
    for path, package in json.loads((viewer / "package-lock.json").read_text())["packages"].items():
        if path and package.keys().isdisjoint({"dev", "devOptional", "optional"}):
            files = (viewer / path).glob("[Ll][Ii][Cc][Ee][Nn][CcSs][Ee]*")
            name = path.rpartition("node_modules/")[2]
            yield notice(name, package["version"], package["license"], files)


def all_notices(prefix: Path, pyarrow: Path, viewer: Path, libraries: Iterable[Path]) -> str:
    from_conda = {path for path in libraries if path.parent != pyarrow.resolve()}
    notices = [arrow_notice(pyarrow), *conda_notices(prefix, from_conda), *viewer_notices(viewer)]
    return (
        "\n\n".join(["This package of Tailrace includes the following software.", *notices]) + "\n"
    )
