"""Logs a dataclass and Python's own log to the file given as the argument, and to a sink."""

import logging
import sys
from dataclasses import dataclass

import tailrace as tr


@dataclass
class Mode:
    name: str
    speed_limit: float | None = None


class Printer(tr.Sink):
    def write(self, message: tr.Message) -> None:
        print(message.channel.topic, message.data.decode(), "(retained)" if message.is_copy else "")


tr.init("rover")
tr.save(sys.argv[1])
logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[tr.LoggingHandler()])

mode = tr.channel("/mode", latch=True)
mode.log(Mode("manual"))
tr.add_sink(Printer(), topics="/mode")  # It joins late, and still learns the mode.
mode.log(Mode("auto", speed_limit=1.5))
logging.info("driving by itself")
