"""Writes test recordings with the C++ SDK, through programs/log_script.cc."""

import json
import subprocess
from contextlib import contextmanager

from command import BIN, TIMEOUT


def spell(word):
    if word is None or word == "":
        return "-"
    if isinstance(word, dict):
        return json.dumps(word, separators=(",", ":"))
    return str(int(word) if isinstance(word, bool) else word)


class Script:
    def __init__(self):
        self.lines = []

    def call(self, *words):
        self.lines.append(" ".join(map(spell, words)))

    def channel(self, topic, latch=0, video=False, max_age=None, repeat_every=None):
        self.call("channel", topic, latch, video, max_age, repeat_every)

    def log(self, topic, time, message, key="", only=None, static=False, keyframe=False):
        """With `only`, the row is partial and writes that field."""
        self.call("log", topic, message, key, only, time, static, keyframe)

    def clear(self, topic, time, recursive=False, static=False):
        self.call("clear", topic, recursive, static, time)


@contextmanager
def scripted(path, rotate_size=None, recording="rover"):
    """With `rotate_size`, the path is a folder."""
    script = Script()
    script.call("save", path, rotate_size)
    yield script
    text = "\n".join(script.lines).encode()
    subprocess.run([BIN / "log_script", recording], input=text, check=True, timeout=TIMEOUT)
