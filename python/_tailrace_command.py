"""The wheel's `tailrace` command. It is outside the package, which takes time to import."""

import os
import sys


def main() -> None:
    program = __file__.removesuffix("_tailrace_command.py") + "tailrace/bin/tailrace"
    os.execv(program, [program, *sys.argv[1:]])
