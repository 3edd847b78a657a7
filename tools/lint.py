"""Runs every linter and type checker. With --fix, the formatters rewrite files instead."""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run lint", description=__doc__)
    parser.add_argument("--fix", action="store_true")
    cpp = [
        str(path.relative_to(ROOT))
        for folder in ("bench", "examples", "fuzz", "include", "python", "src", "tests")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in {".h", ".cc"}
    ]
    fixes = {
        "clang-format": ["clang-format", "-i", *cpp],
        "ruff format": ["ruff", "format"],
        "ruff": ["ruff", "check", "--fix"],
        "biome": ["biome", "check", "--write"],
    }
    checks = {
        "layers": [sys.executable, "tools/check_layers.py"],
        "clang-format": ["clang-format", "--dry-run", "--Werror", *cpp],
        "shellcheck": [
            "shellcheck",
            "--external-sources",
            "run",
            ".ci/run",
            "tools/environment.sh",
        ],
        "ruff format": ["ruff", "format", "--check"],
        "ruff": ["ruff", "check"],
        "mypy": ["mypy"],
        "biome": ["biome", "ci", "--error-on-warnings"],
        "tsc": ["npm", "--prefix", "viewer", "run", "--silent", "typecheck"],
        "clang-tidy": [sys.executable, "tools/tidy.py"],
    }
    failed = []
    for name, command in (fixes if parser.parse_args().fix else checks).items():
        print(f"== {name}", flush=True)
        if subprocess.run(command, cwd=ROOT).returncode != 0:
            failed.append(name)
    print(f"lint failed: {', '.join(failed)}" if failed else "lint is clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
