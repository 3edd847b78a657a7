"""What `-o` does to whatever its path already names."""

import os
import socket
import stat
import subprocess

import pytest

from command import TIMEOUT, cat, command, merge, run, succeed
from recordings import counting, numbers

VIEW = "table: /n\nmeasures: [{name: total, expression: sum(n)}]"
TOTAL = 'SELECT sum(n)::INT AS total FROM "/n"'
CSV = b"total\n3\n"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    return counting(tmp_path / "in/run.mcap", range(3))


@pytest.fixture
def writers(source, tmp_path):
    """Commands that lack only their output. They read the folder of the source."""
    (tmp_path / "view.yaml").write_text(VIEW)
    return {
        "csv": ["query", source.parent, TOTAL, "--format", "csv"],
        "parquet": ["query", source.parent, TOTAL, "--format", "parquet"],
        "metrics": ["metrics", tmp_path / "view.yaml", source.parent, "--format", "csv"],
        "merge": ["merge", source.parent],
    }


@pytest.mark.parametrize("name", ["csv", "metrics"])
def test_a_source_that_cannot_be_read_is_not_the_output(writers, source, name):
    unreadable = source.with_name("torn.mcap")
    unreadable.write_text("precious")
    assert "is one of the sources" in run(*writers[name], "-o", unreadable).one_line(1)
    assert unreadable.read_text() == "precious"


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("csv", "/dev/stdout"),
        ("csv", "/dev/stderr"),
        ("metrics", "/dev/fd/{}"),
        ("parquet", "/proc/self/fd/{}"),
        ("merge", "/dev/stdout"),
    ],
)
@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_a_descriptor_is_written_from_where_it_stands(writers, tmp_path, name, path, mode):
    succeed(*writers[name], "-o", tmp_path / "plain.out")
    (scratch := tmp_path / "scratch").mkdir()
    with (tmp_path / "log").open(mode, buffering=0) as log:
        log.write(b"before")
        streams = {path[5:]: log} if "std" in path else {"pass_fds": [log.fileno()]}
        arguments = command(*writers[name], "-o", path.format(log.fileno()))
        environment = os.environ | {"TMPDIR": str(scratch)}
        subprocess.run(arguments, check=True, timeout=TIMEOUT, env=environment, **streams)
        log.write(b"after")
    plain = (tmp_path / "plain.out").read_bytes()
    logged = (tmp_path / "log").read_bytes()
    assert (logged[:6], len(logged[6:-5]), logged[-5:]) == (b"before", len(plain), b"after")
    # Each MCAP file has a random id.
    if name == "merge":
        assert numbers(succeed("cat", "-", input=logged[6:-5]).objects) == [0, 1, 2]
    else:
        assert logged[6:-5] == plain
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(("path", "cause"), [("-", "/dev/stdout"), ("new/", "is a folder")])
def test_what_is_no_file_s_name_makes_no_file(writers, tmp_path, path, cause):
    assert cause in run(*writers["csv"], "-o", path, cwd=tmp_path).one_line(1)
    assert not (tmp_path / path).exists()


def test_a_descriptor_may_be_a_pipe_or_a_socket(writers):
    arguments = [*writers["csv"], "-o", "/dev/stdout"]
    assert succeed(*arguments).out.encode() == CSV
    ours, theirs = socket.socketpair()
    with ours, theirs:
        subprocess.run(command(*arguments), check=True, timeout=TIMEOUT, stdout=theirs)
        assert ours.recv(100) == CSV


def test_a_descriptor_that_is_not_ours_to_write_is_refused(writers, tmp_path):
    (tmp_path / "notes").write_text("precious")
    with (tmp_path / "notes").open() as notes:
        for path, cause in [
            ("/dev/stdin", "not open for writing"),
            ("/dev/fd/200", "not open for writing"),
            (f"/proc/{os.getpid()}/fd/{notes.fileno()}", "another program's"),
        ]:
            assert cause in run(*writers["csv"], "-o", path, stdin=notes).one_line(1)
    assert (tmp_path / "notes").read_text() == "precious"


@pytest.mark.parametrize(("name", "mode"), [("csv", 0o600), ("parquet", 0o664), ("merge", 0o440)])
def test_a_replaced_file_keeps_its_permissions(writers, tmp_path, name, mode):
    out = tmp_path / "result.out"
    succeed(*writers[name], "-o", out, umask=0o022)
    assert stat.S_IMODE(out.stat().st_mode) == 0o644
    out.chmod(mode)
    if os.geteuid() == 0:
        os.chown(out, 1234, 5678)
    old = out.stat()
    succeed(*writers[name], "-o", out, umask=0o022)
    new = out.stat()
    assert new.st_ino != old.st_ino
    assert (new.st_mode, new.st_uid, new.st_gid) == (old.st_mode, old.st_uid, old.st_gid)


def test_a_link_to_nothing_gets_its_target(writers, source, tmp_path):
    (tmp_path / "runs").mkdir()
    links = {"latest.csv": "runs/next.csv", "runs/next.csv": "1.csv", "bag": "runs/1", "a.b": "a.b"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(target)
    succeed(*writers["csv"], "-o", tmp_path / "latest.csv")
    assert (tmp_path / "runs/1.csv").read_bytes() == CSV
    merge(tmp_path / "bag", source)
    assert numbers(cat(tmp_path / "runs/1/1_0.mcap")) == [0, 1, 2]
    assert "Too many levels" in run(*writers["csv"], "-o", tmp_path / "a.b").one_line(1)
    assert all((tmp_path / link).is_symlink() for link in links)


def test_an_empty_folder_is_filled_and_not_replaced(source, tmp_path):
    (folder := tmp_path / "bag").mkdir()
    before = folder.stat()
    succeed("merge", source, "-o", ".", cwd=folder)
    assert os.path.samestat(folder.stat(), before)
    assert set(folder.iterdir()) == {folder / "bag_0.mcap"}
    assert numbers(cat(folder / "bag_0.mcap")) == [0, 1, 2]


def test_a_killed_merge_s_draft_does_not_fill_a_folder(source, tmp_path):
    (tmp_path / "bag/.bag.0123.part").mkdir(parents=True)
    assert numbers(cat(merge(tmp_path / "bag", source) / "bag_0.mcap")) == [0, 1, 2]
