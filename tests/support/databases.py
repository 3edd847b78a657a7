"""Starts PostgreSQL and a Trino cluster on loopback, from the prefix that `./run test` installs."""

import base64
import hashlib
import hmac
import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

PREFIX = Path(os.environ.get("TAILRACE_SERVERS", "/nonexistent"))
USER, PASSWORD = "analyst", "s3cret/p@ss"
# Generous, since they start beside other tests on few cores.
START_SECONDS = 600


def wait_until(is_so, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := is_so()):
        assert time.monotonic() < deadline, "it did not come about"
        time.sleep(0.05)
    return result


@contextmanager
def reserved_port():
    """A port that only a server that sets SO_REUSEADDR can take, and no other test is given."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextmanager
def running(arguments, log, ending):
    """The process gets the signal `ending` afterwards, and also if pytest is killed."""
    watched = ["setpriv", "--pdeathsig", ending.name, *map(str, arguments)]
    with log.open("ab") as out, subprocess.Popen(watched, stdout=out, stderr=out) as process:
        try:
            yield process
        finally:
            process.send_signal(ending)


def make_certificate(folder):
    """A key and its certificate for 127.0.0.1, in one file."""
    path = folder / "server.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    made = subprocess.run(
        ["openssl", *request.split(), "-keyout", "-"], capture_output=True, check=True
    )
    path.write_bytes(made.stdout)
    path.chmod(0o600)
    return path


class Postgres:
    def __init__(self, port, log, certificate):
        self.port, self.log, self.certificate = port, log, certificate

    def psql(self, text, data=None):
        address = f"host=127.0.0.1 port={self.port} user={USER} dbname=postgres"
        return subprocess.run(
            [PREFIX / "bin/psql", "-XAtq", address, "-c", text],
            input=data,
            env={"PGPASSWORD": PASSWORD, "PGCLIENTENCODING": "UTF8", "PGDATESTYLE": "ISO"},
            capture_output=True,
            text=True,
        )

    def execute(self, text, data=None):
        done = self.psql(text, data)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    def queries(self):
        """The statements that Tailrace sent, as the server logged them."""
        # The log is written a little later, but in order.
        mark = f"SELECT {time.monotonic_ns()}"
        self.execute(mark)
        wait_until(lambda: mark.encode() in self.log.read_bytes())
        entries = [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
        sent = [e["message"] for e in entries if e.get("application_name") == "tailrace"]
        return [text for text in sent if re.match("execute |statement: ", text)]

    def running_queries(self):
        ours = "application_name = 'tailrace' AND state = 'active'"
        return self.execute(
            f"SELECT replace(query, E'\\n', ' ') FROM pg_stat_activity WHERE {ours}"
        )


@contextmanager
def start_postgres(folder):
    # PostgreSQL refuses root, and no other user may read root's cache folder. In a namespace of its
    # own, root goes by the name of another, whom every system has.
    as_user = ["unshare", "--map-user=nobody", "--map-group=65534"] if os.geteuid() == 0 else []
    data, certificate = folder / "data", make_certificate(folder)
    (folder / "password").write_text(PASSWORD)
    # A locale that does not sort by bytes, like most that are in use.
    options = "-A scram-sha-256 -E UTF8 --locale=C --locale-provider=icu --icu-locale=en --no-sync"
    initdb = [PREFIX / "bin/initdb", "-D", data, "-U", USER, "--pwfile", folder / "password"]
    subprocess.run([*as_user, *initdb, *options.split()], check=True, stdout=subprocess.DEVNULL)
    with reserved_port() as port:
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": port,
            "unix_socket_directories": "",
            "fsync": "off",
            "ssl": "on",
            "ssl_cert_file": certificate,
            "ssl_key_file": certificate,
            "log_statement": "all",
            "log_destination": "jsonlog",
            "logging_collector": "on",
            "log_filename": "queries",
            # Defaults that the connector must not count on.
            "timezone": "Asia/Kathmandu",
            "datestyle": "German",
            "extra_float_digits": -3,
            "standard_conforming_strings": "off",
        }
        flags = [f"--{key}={value}" for key, value in settings.items()]
        output = folder / "output"
        arguments = [*as_user, PREFIX / "bin/postgres", "-D", data, *flags]
        with running(arguments, output, signal.SIGQUIT) as process:
            server = Postgres(port, data / "log/queries.json", certificate)

            def is_up():
                assert process.poll() is None, output.read_text()
                return server.psql("SELECT 1").returncode == 0

            wait_until(is_up, START_SECONDS)
            yield server


class Trino:
    def __init__(self, port, tls_port, certificate, token):
        self.url, self.tls_url = f"http://127.0.0.1:{port}", f"https://127.0.0.1:{tls_port}"
        self.certificate, self.token = certificate, token

    def request(self, url, body=None):
        headers = {
            "X-Trino-User": "tests",
            "X-Trino-Catalog": "lake",
            "X-Trino-Time-Zone": "UTC",
            "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
        }
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(url, body, headers), timeout=120) as reply:
            return json.load(reply)

    def execute(self, text):
        page, rows = self.request(f"{self.url}/v1/statement", text.encode()), []
        while "nextUri" in page:
            page = self.request(page["nextUri"])
            rows += page.get("data", [])
        assert "error" not in page, f"{page['error']['message']} in {text}"
        return rows

    def run_script(self, path):
        for statement in path.read_text().split(";\n")[:-1]:
            self.execute(statement)

    def history(self):
        """The coordinator's own record of what Tailrace sent, oldest first."""
        queries = self.request(f"{self.url}/v1/query")
        ours = [query for query in queries if query["session"].get("source") == "tailrace"]
        return sorted(ours, key=lambda query: query["queryId"])

    def queries(self):
        return [query["query"] for query in self.history()]

    def running_queries(self):
        return [query["query"] for query in self.history() if query["state"] == "RUNNING"]

    def has_worker(self):
        workers = "SELECT 1 FROM system.runtime.nodes WHERE NOT coordinator AND state = 'active'"
        try:
            return not self.request(f"{self.url}/v1/info")["starting"] and self.execute(workers)
        except (OSError, AssertionError):
            return False


def write_properties(path, properties):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


def sign_token(key):
    """A JSON web token for USER."""

    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = encode(b'{"alg":"HS256"}') + b"." + encode(json.dumps({"sub": USER}).encode())
    return (signed + b"." + encode(hmac.digest(key, signed, "sha256"))).decode()


def secure(folder, tls_port):
    """Returns a coordinator's settings for TLS with passwords and tokens, and a token."""
    salt, rounds, key = os.urandom(16), 1000, os.urandom(32)
    hashed = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, rounds)
    (folder / "passwords").write_text(f"{USER}:{rounds}:{salt.hex()}:{hashed.hex()}\n")
    (folder / "token.key").write_bytes(base64.b64encode(key))
    write_properties(
        folder / "coordinator/etc/password-authenticator.properties",
        {"password-authenticator.name": "file", "file.password-file": folder / "passwords"},
    )
    settings = {
        "http-server.https.enabled": "true",
        "http-server.https.port": tls_port,
        "http-server.https.keystore.path": make_certificate(folder),
        "http-server.authentication.type": "PASSWORD,JWT",
        "http-server.authentication.jwt.key-file": folder / "token.key",
        "http-server.authentication.allow-insecure-over-http": "true",
    }
    return settings, sign_token(key)


def trino_node(folder, name, plugins, settings):
    home, install = folder / name, PREFIX / "opt/trino-server"
    (home / "plugin").mkdir(parents=True)
    for plugin in plugins:
        (home / "plugin" / plugin).symlink_to(install / "plugin" / plugin)
    node = {
        "node.environment": "test",
        "node.id": name,
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "plugin.dir": home / "plugin",
        "internal-communication.shared-secret": "loopback",
    }
    write_properties(home / "etc/config.properties", node | settings)
    lake = {
        "connector.name": "hive",
        "hive.metastore": "file",
        "hive.metastore.catalog.dir": f"file://{folder}/metastore",
        "hive.timestamp-precision": "NANOSECONDS",
        "hive.security": "allow-all",
    }
    write_properties(home / "etc/catalog/lake.properties", lake)
    # The quick compiler alone starts it in half the time. Its zone is one to show mistakes.
    java = """-Xmx1G -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djdk.attach.allowAttachSelf=true
        -Dconfig=etc/config.properties -Duser.timezone=Asia/Kathmandu -Dfile.encoding=UTF-8"""
    arguments = ["env", "-C", home, "LC_ALL=C.UTF-8", PREFIX / "bin/java", *java.split()]
    arguments += ["-cp", install / "lib/*", "io.trino.server.TrinoServer"]
    return running(arguments, home / "output", signal.SIGKILL)


@contextmanager
def start_trino(folder):
    """A coordinator, and a worker that does all the reading."""
    with ExitStack() as stack:
        port, tls_port, worker_port = (stack.enter_context(reserved_port()) for _ in range(3))
        security, token = secure(folder, tls_port)
        server = Trino(port, tls_port, folder / "server.pem", token)
        coordinator = security | {
            "coordinator": "true",
            "node-scheduler.include-coordinator": "false",
            "query.max-history": 10_000,
            "http-server.http.port": port,
        }
        nodes = {
            "coordinator": (["hive", "password-authenticators"], coordinator),
            "worker": (["hive"], {"coordinator": "false", "http-server.http.port": worker_port}),
        }
        processes = {
            name: stack.enter_context(
                trino_node(folder, name, plugins, settings | {"discovery.uri": server.url})
            )
            for name, (plugins, settings) in nodes.items()
        }

        def is_up():
            for name, process in processes.items():
                assert process.poll() is None, (folder / name / "output").read_text()[-4000:]
            return server.has_worker()

        wait_until(is_up, START_SECONDS)
        yield server
