"""Prints how many rows the entity /0 has in an .rrd file."""

import sys

from rerun.chunk import RrdReader

chunks = RrdReader(sys.argv[1]).stream()
print(sum(chunk.num_rows for chunk in chunks if chunk.entity_path == "/0"))
