"""What pip builds with: the whole package where `./run` works, and elsewhere the logging SDK."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from scikit_build_core import build as sdk
from scikit_build_core.build import build_sdist, get_requires_for_build_sdist

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
]

ROOT = Path(__file__).resolve().parents[2]
Settings = dict[str, str | list[str]]


def sdk_settings(settings: Settings | None) -> Settings | None:
    """What scikit-build-core is to get, or None if the whole package is to be built."""
    rest = dict(settings or {})
    choice = rest.pop("sdk-only", "false")
    if choice not in ("true", "false"):
        raise ValueError(f"sdk-only must be true or false, not {choice!r}")
    is_usual_python = sys.implementation.name == "cpython" and not sys.abiflags
    can_build_all = (sys.platform, platform.machine()) == ("linux", "x86_64") and is_usual_python
    return None if can_build_all and choice == "false" else rest


def get_requires_for_build_wheel(config_settings: Settings | None = None) -> list[str]:
    settings = sdk_settings(config_settings)
    return [] if settings is None else list(sdk.get_requires_for_build_wheel(settings))


def build_wheel(
    wheel_directory: str,
    config_settings: Settings | None = None,
    metadata_directory: str | None = None,
) -> str:
    if (settings := sdk_settings(config_settings)) is not None:
        return str(sdk.build_wheel(wheel_directory, settings, metadata_directory))
    # pip's isolation would hide the environment's packages from the environment's own Python.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    call = ["bash", str(ROOT / "run"), "package", sysconfig.get_python_version()]
    made = subprocess.check_output(call, env=variables, text=True).splitlines()
    return Path(shutil.copy(made[0], wheel_directory)).name
