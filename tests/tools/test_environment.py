"""How ./run gets an installer on a machine that has none."""

import functools
import hashlib
import http.server
import shutil
import subprocess
import threading

import pytest

from command import ROOT

PROGRAM = b"#!/bin/sh\necho fetched\n"


@pytest.fixture
def release(tmp_path):
    """A folder that a local server offers as micromamba's release, and a way to ask for it."""
    folder = tmp_path / "release"
    folder.mkdir()
    (folder / "micromamba-linux-64").write_bytes(PROGRAM)
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("bash", "chmod", "curl", "dirname", "mkdir", "mv", "rm", "sha256sum"):
        (tools / name).symlink_to(shutil.which(name))

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        environment = {
            "PATH": str(tools),
            "TAILRACE_CACHE": str(tmp_path / "cache"),
            "TAILRACE_MICROMAMBA_RELEASE": f"http://127.0.0.1:{server.server_port}",
        }
        script = 'set -e; source tools/environment.sh; program=$(installer); "$program"'
        yield (
            folder,
            lambda: subprocess.run(
                ["bash", "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True
            ),
        )
        server.shutdown()


def test_micromamba_is_fetched_once(release):
    folder, use_installer = release
    (folder / "micromamba-linux-64.sha256").write_text(hashlib.sha256(PROGRAM).hexdigest() + "\n")
    assert use_installer().stdout == "fetched\n"
    (folder / "micromamba-linux-64").unlink()
    assert use_installer().stdout == "fetched\n"


def test_a_download_that_fails_its_checksum_is_not_kept(release, tmp_path):
    folder, use_installer = release
    (folder / "micromamba-linux-64.sha256").write_text("0" * 64)
    outcome = use_installer()
    assert (outcome.returncode, outcome.stdout) == (1, "")
    assert "does not match its SHA-256" in outcome.stderr
    assert list((tmp_path / "cache/bin").iterdir()) == []
