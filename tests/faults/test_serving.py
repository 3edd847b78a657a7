"""The viewer's server, when it gets no thread and when its disk is slow."""

import errno
import os
import signal
import socket
from contextlib import closing, contextmanager

import pytest
from mcap.writer import CompressionType
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from command import TIMEOUT
from faults import Fault
from recordings import counting, record
from server import serving


@contextmanager
def serving_over(system, source, *fault):
    with serving(source, env=system.environment(*fault)) as server:
        try:
            yield server
        except BaseException:
            os.kill(server.process_id, signal.SIGKILL)  # It may hang.
            raise


def watch_state(server):
    address = f"ws://127.0.0.1:{server.port}/api/watch"
    with connect(address, subprotocols=["tailrace.watch.v1"], proxy=None) as page:
        page.send("watch 1 /api/state")
        return page.recv(TIMEOUT)


def test_a_websocket_that_gets_only_some_threads_is_closed(system, disk):
    source = counting(disk / "run.mcap", range(3))
    with serving_over(system, source, Fault("thread", "none")) as server:
        watch_state(server)
        amid_its_twelve = len(system.struck()) - 5
    with serving_over(system, source, Fault("thread", errno.EAGAIN), amid_its_twelve, 1) as server:
        with pytest.raises(ConnectionClosed):
            watch_state(server)
        assert b"recordings" in watch_state(server)


def test_an_exact_histogram_ends_when_its_client_leaves(system, disk):
    count = 100
    with record(disk / "run.mcap", chunk_size=1, compression=CompressionType.ZSTD) as recorder:
        channel = recorder.channel("/n")
        for n in range(count):
            recorder.log(channel, n, {"padding": "." * 2**20})
    with serving_over(system, disk / "run.mcap", Fault("read", "slow")) as server:
        server.wait_for_count(count)
        before = len(system.struck())
        # The file has no index of these times, so each chunk has to be read.
        request = {"exact": True, "timeline": "publish_time"}
        with closing(server.send("/api/histogram", request)) as connection:
            connection.sock.shutdown(socket.SHUT_WR)
            assert connection.getresponse().status == 503
        assert len(system.struck()) - before < count
