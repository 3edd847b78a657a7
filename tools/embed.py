"""Writes the C++ file that builds a folder's files into the program: embed.py FOLDER OUTPUT."""

import sys
from pathlib import Path

BYTES_PER_LINE = 64


def string_view(content: bytes) -> str:
    lines = [
        '"' + "".join(f"\\{byte:03o}" for byte in content[start : start + BYTES_PER_LINE]) + '"'
        for start in range(0, len(content) or 1, BYTES_PER_LINE)
    ]
    return "{" + "\n".join(lines) + f", {len(content)}}}"


def main(folder: Path, output: Path) -> None:
    entries = ",\n".join(
        f"{{{string_view(f'/{path.relative_to(folder)}'.encode())},\n"
        f"{string_view(path.read_bytes())}}}"
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    )
    output.write_text(
        '#include "server/assets.h"\n\n'
        "std::span<const tailrace::server::Asset> tailrace::server::assets() {\n"
        f"static constexpr Asset all[] = {{\n{entries}}};\n"
        "return all;\n"
        "}\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
