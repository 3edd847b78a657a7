import pytest

from check_layers import violations


@pytest.mark.parametrize(
    ("file", "include", "allowed"),
    [
        ("src/source/a.cc", '"base/text.h"', True),
        ("src/store/a.cc", '"source/block.h"', False),
        ("src/store/a.cc", '"decode/plan.h"', False),
        ("src/cli/a.cc", '"mcap/writer.h"', False),
        ("src/store/a.cc", "<arrow/type.h>", True),
        ("src/source/a.cc", "<flatbuffers/idl.h>", False),
        ("src/log/a.cc", "<arrow/type.h>", False),
        ("include/tailrace/a.h", '"base/text.h"', False),
        ("include/tailrace/a.h", "<duckdb.h>", False),
        ("include/tailrace/protobuf.h", "<google/protobuf/message.h>", True),
        ("include/tailrace/protobuf.h", "<duckdb.h>", False),
        ("include/tailrace/a.h", "<google/protobuf/message.h>", False),
        ("src/types/a.cc", '"tailrace/protobuf.h"', False),
        ("src/stray/a.cc", "<string>", False),
    ],
)
def test_includes(tmp_path, file, include, allowed):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {include}\n")
    assert len(list(violations(tmp_path))) == (0 if allowed else 1)
