"""Other people's clients and servers of the Foxglove protocol, and a bad link, all on loopback."""

import json
import re
import signal
import socket
import struct
import subprocess
import threading
import time
from collections import namedtuple
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed
from websockets.protocol import State
from websockets.sync.client import connect
from websockets.sync.server import serve

from command import TIMEOUT, command

Message = namedtuple("Message", "topic time data")
# Nothing is dropped, however busy the machine is.
ROOMY = {"port": 0, "max_delay": 3600, "linger": TIMEOUT}


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return outcome


class Client:
    """Speaks the plain protocol over the `websockets` package, and reads only when asked to."""

    def __init__(self, url, subprotocol="foxglove.sdk.v1", **options):
        port = int(re.search(r":(\d+)", url)[1])
        link = socket.socket()
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        link.connect(("127.0.0.1", port))
        options |= {"max_size": None, "max_queue": 1, "ping_interval": None, "close_timeout": 0}
        self.socket = connect(url, sock=link, subprotocols=[subprotocol], **options).__enter__()
        self.channels = {}
        self.texts = []
        self.times = []
        self.subscribed = {}
        self.info = self.wait_for("serverInfo")
        self.wait_for("advertise")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self.socket.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()

    def send(self, **request):
        self.socket.send(json.dumps(request))

    def next(self):
        """A Message, a text message's object, or None for a time."""
        frame = self.socket.recv(TIMEOUT)
        if isinstance(frame, str):
            self.texts.append(text := json.loads(frame))
            self.channels |= {each["topic"]: each for each in text.get("channels", [])}
            return text
        if frame[0] == 2:
            return self.times.extend(struct.unpack("<Q", frame[1:]))
        opcode, subscription, log_time = struct.unpack_from("<BIQ", frame)
        assert opcode == 1
        return Message(self.subscribed[subscription], log_time, frame[13:])

    def wait_for(self, op):
        while not (isinstance(text := self.next(), dict) and text["op"] == op):
            assert not isinstance(text, Message)
        return text

    def subscribe(self, *topics):
        while any(topic not in self.channels for topic in topics):
            self.next()
        entries = []
        for topic in topics:
            entries.append({"id": len(self.subscribed), "channelId": self.channels[topic]["id"]})
            self.subscribed[len(self.subscribed)] = topic
        self.send(op="subscribe", subscriptions=entries)

    def messages(self):
        """Until the server closes."""
        with suppress(ConnectionClosed):
            while True:
                if isinstance(message := self.next(), Message):
                    yield message

    def take(self, count):
        messages = self.messages()
        return [next(messages) for _ in range(count)]

    def drops(self):
        return sum(sum(text.get("tailrace.drops", {}).values()) for text in self.texts)


class Bridge:
    """As the ROS bridge, it replays latched topics, and does not say which they are."""

    def __init__(self, port=0):
        self.channels = []
        self.latched = {}
        self.subscriptions = {}
        self.subscribes = 0
        self.lock = threading.Lock()
        self.server = serve(self.handle, "127.0.0.1", port, subprotocols=["foxglove.websocket.v1"])
        self.url = f"ws://127.0.0.1:{self.server.socket.getsockname()[1]}"
        self.thread = threading.Thread(target=self.server.serve_forever)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.close_clients()
        self.server.shutdown()
        self.thread.join()

    def close_clients(self):
        for client in list(self.subscriptions):
            client.close()

    def advertise(self, topic, name, definition):
        channel = {"id": len(self.channels) + 1, "topic": topic, "encoding": "cdr"}
        self.channels.append(channel | {"schemaName": name, "schema": definition})

    def publish(self, topic, log_time, data, latch=False):
        with self.lock:
            if latch:
                self.latched.setdefault(topic, []).append((log_time, data))
            for client, ids in self.subscriptions.items():
                # A client that was closed stays listed until its handler notices.
                if topic in ids and client.state is State.OPEN:
                    client.send(struct.pack("<BIQ", 1, ids[topic], log_time) + data)

    def handle(self, client):
        info = {"name": "foxglove_bridge", "capabilities": [], "supportedEncodings": ["cdr"]}
        client.send(json.dumps({"op": "serverInfo", "metadata": {"ROS_DISTRO": "jazzy"}, **info}))
        client.send(json.dumps({"op": "advertise", "channels": self.channels}))
        client.send(json.dumps({"op": "advertiseServices", "services": []}))
        with suppress(ConnectionClosed):
            for text in client:
                with self.lock:
                    for entry in json.loads(text)["subscriptions"]:
                        topic = self.channels[entry["channelId"] - 1]["topic"]
                        self.subscriptions.setdefault(client, {})[topic] = entry["id"]
                        for log_time, data in self.latched.get(topic, []):
                            client.send(struct.pack("<BIQ", 1, entry["id"], log_time) + data)
                    self.subscribes += 1
        with self.lock:
            self.subscriptions.pop(client, None)


class Link:
    """Forwards to a port, while it is up, at `rate` bytes a second."""

    def __init__(self, port, rate=None):
        self.target, self.rate, self.is_up = port, rate, True
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"ws://127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets = []
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def cut(self):
        self.is_up = False
        while self.sockets:
            with suppress(OSError), self.sockets.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def accept(self):
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                far = socket.socket()
                far.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
                if not self.is_up or far.connect_ex(("127.0.0.1", self.target)) != 0:
                    near.close(), far.close()
                    continue
                self.sockets += [near, far]
                for ends in [(near, far), (far, near)]:
                    threading.Thread(target=self.forward, args=ends, daemon=True).start()

    def forward(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 14):
                target.sendall(data)
                time.sleep(len(data) / self.rate if self.rate else 0)
            target.shutdown(socket.SHUT_WR)


class Running:
    def __init__(self, process):
        self.process = process

    def line(self):
        return self.process.stdout.readline()

    def url(self):
        return re.search(r"ws://[\d.:]+", self.line())[0]

    def end(self, interrupt=False):
        """What is left of its standard error, once it has ended well."""
        if interrupt:
            self.process.send_signal(signal.SIGINT)
        _, err = self.process.communicate(timeout=TIMEOUT)
        assert self.process.returncode == 0, err
        return err


@contextmanager
def running(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(*arguments), **pipes, **options) as process:
        watchdog = threading.Timer(TIMEOUT, process.kill)
        watchdog.start()
        try:
            yield Running(process)
        finally:
            watchdog.cancel()
            process.kill()
