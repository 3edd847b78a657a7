"""Serves what Rerun's SDK wrote."""

from command import topic_counts
from media import viewing
from rerun_sdk import writing


def viewing_archetypes(folder, *archetypes):
    """On the frames 0, 1 and so on."""
    with writing(path := folder / "run.rrd") as recording:
        for frame, archetype in enumerate(archetypes):
            recording.set_time("frame", sequence=frame)
            recording.log("t", archetype)
    return viewing(path, sum(topic_counts(path).values()))
