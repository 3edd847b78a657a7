"""The GIL, garbage collection, exit and fork. What may hang or crash runs as its own program."""

import ast
import gc
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import tailrace as tr
from command import ROOT, TIMEOUT, cat, info, row
from python_sdk import Collector, output_of_program, run_program, stored, stored_values


def test_importing_and_logging_load_nothing_heavy(tmp_path):
    program = """
        import pathlib, sys
        tr.save("run.mcap")
        tr.log("/t", {"a": [1.5]})
        tr.log("/s", tr.Scalars(1.5))
        tr.log("/i", tr.EncodedImage(b"\\xff\\xd8\\xff"))
        loaded = pathlib.Path("/proc/self/maps").read_text() + " ".join(sys.modules)
        print([name for name in ("arrow", "duckdb", "protobuf", "numpy") if name in loaded])
    """
    assert output_of_program(tmp_path, program) == "[]\n"


def test_it_works_after_a_package_that_loads_the_systems_libstdcxx(tmp_path):
    program = "import pyarrow, tailrace as tr; tr.save('run.mcap'); tr.log('/t', {'n': 1})"
    # Isolated, as after pip install: the build folder's sitecustomize.py would hide the fault.
    find_package = f"import sys; sys.path.append({str(Path(tr.__file__).parents[1])!r})\n"
    subprocess.run([sys.executable, "-I", "-c", find_package + program], cwd=tmp_path, check=True)
    assert stored_values(tmp_path / "run.mcap", "/t") == [{"n": 1}]


def test_the_default_recording(tmp_path):
    program = """
        import logging
        logging.basicConfig(handlers=[tr.LoggingHandler()], format="%(message)s")
        tr.save("first.mcap")
        logging.warning("before")
        first = tr.recording()
        assert tr.init("second", id="s2") is tr.recording()
        assert not first.has_sinks("/log")
        tr.save("second.mcap")
        tr.set_time("frame", sequence=7)
        logging.warning("after")
    """
    output_of_program(tmp_path, program)
    assert info(tmp_path / "first.mcap")["recordings"][0]["name"] == "program"
    assert row(tmp_path / "first.mcap", 'SELECT message FROM "/log"') == ["before"]
    columns = "message, recording, frame"
    assert row(tmp_path / "second.mcap", f'SELECT {columns} FROM "/log"') == ["after", "s2", 7]


def test_each_method_has_a_form_for_the_default_recording():
    methods = {name for name in dir(tr.Recording) if name[0] != "_"} - {"id", "dropped"}
    assert methods <= set(tr.__all__)
    assert {getattr(tr, name).__name__ for name in methods} == methods


def test_the_stub_has_the_parameters_of_the_native_methods():
    def without_types(function):
        for node in ast.walk(function.args):
            node.annotation = None
        return ast.unparse(function.args)

    stub = ast.parse(Path(tr.__file__).with_name("_native.pyi").read_text())
    for native in (tr.Recording.__base__, tr.Channel.__base__):
        (declared,) = (node for node in stub.body if getattr(node, "name", "") == native.__name__)
        methods = {method.name: method for method in declared.body if method.name[0] != "_"}
        assert methods.keys() == {name for name in vars(native) if name[0] != "_"}
        for name in methods.keys() - {"id", "dropped"}:
            signature = getattr(native, name).__doc__.splitlines()[0]
            (actual,) = ast.parse(f"def {signature}: ...").body
            assert without_types(methods[name]) == without_types(actual)


def test_run_python_imports_the_package_silently(tmp_path):
    command = ["env", "-u", "PYTHONPATH", ROOT / "run", "python", "-c", "import tailrace; print(1)"]
    assert subprocess.check_output(command, cwd=tmp_path, timeout=TIMEOUT) == b"1\n"


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("raise SystemExit(3)", 3), ("1 / 0", 1)])
def test_log_buffers_change_sinks_and_exit(tmp_path, ending, status):
    program = f"""
        class Counter(tr.Sink):
            count = 0
            def write(self, message):
                self.count += 1
            def close(self):
                print(self.count, flush=True)
        import numpy as np
        rec = tr.Recording("test", ring_bytes=1 << 16)
        for turn in range(3):
            sinks = [rec.add_sink(Counter()), rec.save(f"{{turn}}.mcap")]
            for size in [10, 1000, 1_000_000] * 10:
                rec.log("/t", tr.Tensor(np.ones(size, np.uint8)))
            for sink in sinks * (turn < 2):
                rec.remove_sink(sink)
        {ending}
    """
    outcome = run_program(tmp_path, program)
    assert (outcome.status, outcome.out) == (status, "30\n" * 3)
    assert [len(stored(tmp_path / f"{turn}.mcap", "/t")) for turn in range(3)] == [30] * 3


def test_every_call_that_waits_lets_a_python_sink_run(tmp_path):
    program = """
        import logging, threading, time
        class Slow(tr.Sink):
            def write(self, message):
                entered.set()
                time.sleep(0.02)
                logging.warning("from the sink")
        entered = threading.Event()
        rec = tr.Recording("test", ring_bytes=4096, flush_interval=0.001)
        logging.basicConfig(handlers=[tr.LoggingHandler(recording=rec)])
        rec.add_sink(Slow(), topics="/slow")
        file = rec.save("a.mcap")
        for call in [
            lambda: rec.save("run.mcap"),
            lambda: rec.add_sink(Slow(), topics="/none"),
            lambda: rec.remove_sink(file),
            lambda: rec.attach("a", b""),
            lambda: rec.add_metadata("a", {}),
            lambda: [rec.log("/t", {"n": n}) for n in range(500)],
            lambda: [rec.clear("/other") for _ in range(500)],
            lambda: [logging.warning("from the program") for _ in range(500)],
            lambda: rec.send_columns("/t", [{"n": n} for n in range(500, 1000)]),
            rec.flush,
            rec.close,
        ]:
            entered.clear()
            rec.log("/slow", {})
            entered.wait()
            call()
    """
    output_of_program(tmp_path, program)
    assert stored_values(tmp_path / "run.mcap", "/t") == [{"n": n} for n in range(1000)]


@pytest.mark.parametrize("attempt", range(5))
def test_exit_while_daemon_threads_are_inside_calls(tmp_path, attempt):
    program = """
        import enum, sys, threading, time
        import numpy as np
        class Sink(tr.Sink):
            def write(self, message):
                pass
        class SlowToFinalize:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)
        rec = tr.Recording("test", ring_bytes=4096)
        rec.save("run.mcap")
        rec.add_sink(Sink())
        mode = enum.Enum("Mode", "idle").idle
        def short_lived():
            other = tr.Recording("other")
            other.add_sink(Sink())
            other.log("/t", {})
        calls = [
            rec.flush,
            short_lived,
            lambda: rec.log("/t", {"modes": [mode] * 100}, static=True),
            lambda: rec.log("/cloud", tr.Points3D(np.ones((30_000, 3))), static=True),
        ]
        started = threading.Barrier(len(calls) + 1)
        def repeat(call):
            call()
            started.wait()
            while True:
                call()
        for call in calls:
            threading.Thread(target=repeat, args=(call,), daemon=True).start()
        started.wait()
        sys.lingering = SlowToFinalize()
    """
    outcome = run_program(tmp_path, program)
    assert outcome.status == 0, outcome.err
    assert stored(tmp_path / "run.mcap", "/cloud")


def test_a_recording_made_after_the_packages_exit_handler_still_gets_its_file(tmp_path):
    program = """
        import atexit, sys
        atexit._run_exitfuncs()
        sys.late = tr.Recording("late")
        sys.late.save("run.mcap")
        sys.late.log("/t", {"n": 1})
    """
    output_of_program(tmp_path, program)
    assert stored_values(tmp_path / "run.mcap", "/t") == [{"n": 1}]


def test_a_forked_child_leaves_the_parents_recording_alone(tmp_path):
    program = """
        import os, sys, threading
        class Stuck(tr.Sink):
            def write(self, message):
                entered.set()
                resume.wait()
            def close(self):
                print("closed")
        entered, resume = threading.Event(), threading.Event()
        rec = tr.Recording("parent")
        rec.save("parent.mcap")
        rec.add_sink(Stuck())
        rec.log("/t", {"n": 1})
        entered.wait()
        if os.fork() == 0:
            rec.log("/t", {"n": -1})
            own = tr.Recording("child")
            own.save("child.mcap")
            own.log("/t", {"n": 2})
            sys.exit()
        print(os.wait()[1])
        resume.set()
        rec.log("/t", {"n": 3})
    """
    outcome = run_program(tmp_path, program)
    assert "came from the parent process" in outcome.one_line(0)
    assert outcome.out == "0\nclosed\n"
    assert stored_values(tmp_path / "parent.mcap", "/t") == [{"n": 1}, {"n": 3}]
    assert stored_values(tmp_path / "child.mcap", "/t") == [{"n": 2}]


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_worker_of_multiprocessing_closes_its_recording(tmp_path, method):
    program = f"""
        import multiprocessing
        def work(n):
            tr.init("worker", id="shared")
            tr.save(f"{{n}}.mcap")
            tr.log("/t", {{"n": n}})
        if __name__ == "__main__":
            work(0)
            worker = multiprocessing.get_context("{method}").Process(target=work, args=(1,))
            worker.start()
            worker.join()
            print(worker.exitcode)
    """
    assert output_of_program(tmp_path, program) == "0\n"
    for n in range(2):
        assert stored_values(tmp_path / f"{n}.mcap", "/t") == [{"n": n}]


def test_a_recording_stays_open_for_as_long_as_a_channel_of_it(path):
    rec = tr.Recording("test")
    rec.save(path)
    channel = rec.channel("/t")
    del rec
    channel.log({"n": 1})
    del channel
    assert stored_values(path, "/t") == [{"n": 1}]


def test_a_cycle_through_a_sink_and_on_error_is_closed_and_freed(path):
    class Node(Collector):
        def __init__(self, others):
            self.messages, self.others = [], others
            self.rec = tr.Recording("test", on_error=self.write, flush_interval=3600)
            self.rec.add_sink(self)
            self.rec.save(path)
            self.channel = self.rec.channel("/t")

    events = []
    node = Node(events)
    node.channel.log({"n": 1})
    watched = weakref.ref(node)
    del node
    gc.collect()
    gc.collect()
    assert (watched(), events) == (None, ["closed"])
    assert not [each for each in gc.get_objects() if type(each) is Node]
    assert [line["message"] for line in cat(path)] == [{"n": 1}]


@pytest.mark.parametrize("waits", [True, False])
def test_a_recording_that_is_freed_inside_its_own_sink(tmp_path, waits):
    program = f"""
        import threading
        class Dropper(tr.Sink):
            def write(self, message):
                logged.wait()
                held.clear()
                dropped.set()
            def close(self):
                closed.set()
        logged, dropped, closed = (threading.Event() for _ in range(3))
        held = [tr.Recording("test")]
        held[0].save("run.mcap")
        held[0].add_sink(Dropper())
        held[0].log("/t", {{"n": 1}})
        logged.set()
        (closed if {waits} else dropped).wait()
    """
    output_of_program(tmp_path, program)
    assert stored_values(tmp_path / "run.mcap", "/t") == [{"n": 1}]


def test_an_exception_in_on_error_is_shown(tmp_path):
    program = """
        class Broken(tr.Sink):
            def write(self, message):
                raise KeyError
        rec = tr.Recording("test", on_error=lambda error: 1 / 0)
        rec.add_sink(Broken())
        rec.log("/t", {})
    """
    outcome = run_program(tmp_path, program)
    assert outcome.status == 0
    assert "ZeroDivisionError" in outcome.err


def test_log_calls_keep_no_references(rec):
    text, contents = "x" * 9, bytearray(b"\xff\xd8\xff")
    before = sys.getrefcount(text), sys.getrefcount(contents)
    rec.log(text, {text: [text, contents]}, key=text)
    rec.update(text, {text: 1})
    rec.log("/image", tr.EncodedImage(contents, frame_id=text))
    with pytest.raises(TypeError):
        rec.log("/image", tr.EncodedImage(contents, frame_id=text, timestamp_ns=text))
    rec.attach(text, contents)
    assert (sys.getrefcount(text), sys.getrefcount(contents)) == before
