"""The manual's code samples. As a program, it writes the C++ ones into one file, to be compiled."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DECLARATION = re.compile(r"^(template|struct|enum)\b", re.MULTILINE)


@dataclass(frozen=True)
class Sample:
    name: str
    """Its page, and its place among that page's samples of the language."""
    text: str


def samples(language: str) -> list[Sample]:
    found = []
    for page in PAGES:
        texts = [text for kind, text in FENCE.findall(page.read_text()) if kind == language]
        found += [Sample(f"{page.stem}-{n}", text) for n, text in enumerate(texts, 1)]
    return found


def cpp_source() -> str:
    """Declarations go where they stand. Statements become a function, in the table `samples`."""
    includes, declarations, functions = [], [], []
    for sample in samples("cpp"):
        includes += re.findall(r"^#include.*", sample.text, re.MULTILINE)
        code = re.sub(r"^#include.*", "", sample.text, flags=re.MULTILINE)
        if DECLARATION.search(code):
            declarations.append(code)
        else:
            functions.append(f'{{"{sample.name}", [] {{\n{code}}}}},')
    table = ["const Samples samples = {", *functions, "};"]
    return "\n".join([*includes, '#include "docs/surroundings.h"', *declarations, *table, ""])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(cpp_source())
