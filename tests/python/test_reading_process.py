"""Reading, and the GIL, signals, garbage collection, exit and fork. Each is its own program."""

import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import tailrace as tr
from command import ROOT, TIMEOUT
from python_sdk import output_of_program, run_program, stored_values

LIVE = """
    import gc, os, signal, sys, threading
    db = tr.open()
    rec = tr.Recording("rover")
    rec.add_sink(db.sink())
    def log(n):
        rec.log("/n", {"n": n}, time_ns=n)
        rec.flush()
    def has(events, kind, topic=""):
        return any(event.kind == kind and event.topic == topic for event in events)
"""
ENDLESS_QUERY = "SELECT sum(hash(range)) FROM range(1000000000000000)"


def live(program):
    return textwrap.dedent(LIVE) + textwrap.dedent(program)


def test_the_names_for_reading_load_nothing_heavy_until_they_are_used(tmp_path):
    program = """
        import builtins, pathlib, sys
        from tailrace import *
        assert open is builtins.open and not hasattr(tr, "opne")
        assert {"open", "log"} <= {name for name in dir(tr) if hasattr(tr, name)}
        loaded = pathlib.Path("/proc/self/maps").read_text() + " ".join(sys.modules)
        print([name for name in ("libarrow", "pyarrow", "duckdb", "_engine") if name in loaded])
    """
    assert output_of_program(tmp_path, program) == "[]\n"


def test_run_python_can_query_after_importing_pyarrow(tmp_path):
    program = "import pyarrow, tailrace as tr; print(tr.open().sql('SELECT 6 * 7')[0][0])"
    command = ["env", "-u", "PYTHONPATH", ROOT / "run", "python", "-c", program]
    assert subprocess.check_output(command, cwd=tmp_path, timeout=TIMEOUT) == b"42\n"


def test_a_users_sitecustomize_still_runs(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('mine')")
    folders = f"PYTHONPATH={Path(tr.__file__).parents[1]}:{tmp_path}"
    assert subprocess.check_output(["env", folders, sys.executable, "-c", ""]) == b"mine\n"


def test_a_build_without_the_engine_says_so(tmp_path):
    without = shutil.ignore_patterns("_engine.*.so")
    shutil.copytree(Path(tr.__file__).parent, tmp_path / "tailrace", symlinks=True, ignore=without)
    outcome = run_program(tmp_path, "tr.log('/t', {})\ntr.open()")
    assert "ImportError: this build of tailrace only logs" in outcome.err


def test_live_rows_reach_the_database_while_python_never_lets_go_of_the_gil(tmp_path):
    program = """
        import ctypes
        # Calls through PyDLL keep the GIL, and the recording's timer flushes meanwhile.
        sleep_with_gil = ctypes.PyDLL(None).usleep
        log(0)
        (store,) = db.stores()
        sys.setswitchinterval(1e6)
        rec.log("/later", {"n": 1})
        while "/later" not in store.topics():
            sleep_with_gil(1000)
        print(db.latest_at("/later"))
    """
    assert output_of_program(tmp_path, live(program)) == "{'n': 1}\n"


@pytest.mark.parametrize(
    "call",
    [f"db.sql('{ENDLESS_QUERY}')", "stuck.wait()", "stuck.lock().__enter__()", "db.close()"],
)
def test_ctrl_c_ends_a_wait(tmp_path, call):
    program = f"""
        gate = threading.Event()
        stuck = db.subscribe(lambda events: gate.wait())
        log(1)
        try:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            {call}
        except KeyboardInterrupt:
            gate.set()
            print(tr.open().sql("SELECT 1")[0][0])
    """
    assert output_of_program(tmp_path, live(program)) == "1\n"


@pytest.mark.parametrize(
    "action",
    [
        "assert db.sql('FROM \"/n\"').num_rows == events.store.latest_at('/n')['n'] == 1",
        "rec.log('/echo', {}); rec.flush(); assert db.latest_at('/echo') == {}",
        "db.drop('/n')",
        "db.close()",
        "rec.close()",
        "[each.end() for each in subscriptions]",
        "subscriptions[index].wait(); subscriptions[index].lock().__enter__()",
        "db.subscribe(len, replay=True).wait()",
    ],
)
def test_what_a_subscriber_may_do(tmp_path, action):
    count = 1 if "drop" in action else 2
    program = f"""
        both_run, both_done = threading.Barrier({count}), threading.Barrier({count} + 1)
        def act(index, events):
            if has(events, "chunk_added", "/n"):
                both_run.wait()
                {action}
                both_done.wait()
        subscriptions = [db.subscribe(lambda e, i=i: act(i, e)) for i in range({count})]
        log(1)
        both_done.wait()
        db.close()
        print([each.statistics().errors for each in subscriptions])
    """
    assert output_of_program(tmp_path, live(program)) == f"{[0] * count}\n"


def test_a_sink_may_close_a_database_whose_subscriber_waits_for_the_recording(tmp_path):
    program = """
        import threading
        db, rec, in_sink = tr.open(), tr.Recording("rover"), threading.Event()
        class Closer(tr.Sink):
            def write(self, message):
                in_sink.set()
                db.close()
        rec.add_sink(Closer())
        subscription = db.subscribe(lambda events: (in_sink.wait(), rec.flush(), print("done")))
        subscription.feed([])
        rec.log("/t", {})
        subscription.wait()
    """
    assert output_of_program(tmp_path, program) == "done\n"


@pytest.mark.parametrize(("ending", "status"), [("", 0), ("raise SystemExit(3)", 3), ("1 / 0", 1)])
def test_at_exit_subscribers_hear_of_the_last_rows_and_can_query_and_log(tmp_path, ending, status):
    program = f"""
        rec.save("run.mcap")
        def react(events):
            if has(events, "chunk_added", "/n"):
                rec.log("/seen", db.latest_at("/n"))
            if has(events, "recording_removed"):
                print("closed")
        db.subscribe(react)
        rec.log("/n", {{"n": 1}})
        {ending}
    """
    outcome = run_program(tmp_path, live(program))
    assert (outcome.status, outcome.out) == (status, "closed\n")
    assert "tailrace:" not in outcome.err
    assert stored_values(tmp_path / "run.mcap", "/seen") == [{"n": 1}]


@pytest.mark.parametrize("forever", ["threading.Event().wait()", "while True: db.statistics()"])
def test_a_stuck_subscriber_does_not_keep_the_program_from_ending(tmp_path, forever):
    program = f"""
        tr._reading_exit.PATIENCE_SECONDS = 0.1
        def stuck(events):
            {forever}
        db.subscribe(stuck)
        log(1)
    """
    outcome = run_program(tmp_path, live(program))
    assert 'ends before the subscriber "stuck" has finished' in outcome.one_line(0)


def test_exit_while_daemon_threads_follow_and_query(tmp_path):
    program = f"""
        rec.save("run.mcap")
        log(1)
        followed = tr.open("run.mcap", follow=True)
        (store,) = followed.stores()
        started = threading.Barrier(4)
        def repeat(work):
            started.wait()
            while True:
                try:
                    work()
                except ValueError:
                    pass
        for work in (lambda: db.sql("{ENDLESS_QUERY}"), store.replay, lambda: store.range("/n")):
            threading.Thread(target=repeat, args=[work], daemon=True).start()
        started.wait()
        print(followed.sql('FROM "/n"').num_rows)
    """
    assert output_of_program(tmp_path, live(program)) == "1\n"


def test_a_database_closes_once_nothing_refers_to_it_or_to_its_sink(tmp_path):
    program = """
        import weakref
        closed = threading.Event()
        db.subscribe(lambda events: has(events, "recording_removed") and closed.set())
        db.cycle, reference = db, weakref.ref(db)
        del db
        gc.collect()
        log(1)
        print(reference().latest_at("/n"))
        rec.close()
        gc.collect()
        print(reference(), closed.wait())
    """
    assert output_of_program(tmp_path, live(program)) == "{'n': 1}\nNone True\n"


def test_a_forgotten_hub_ends_its_subscribers_threads(tmp_path):
    program = """
        import threading
        hub = tr.Hub()
        hub.subscribe(lambda events: print("heard"))
        (thread,) = set(threading.enumerate()) - {threading.main_thread()}
        hub.feed([])
        del hub
        thread.join()
    """
    assert output_of_program(tmp_path, program) == "heard\n"


def test_a_forked_child_leaves_the_parents_database_alone_and_opens_its_own(tmp_path):
    program = """
        entered, gate = threading.Event(), threading.Event()
        subscription = db.subscribe(lambda events: (entered.set(), gate.wait()))
        rec.save("run.mcap")
        log(1)
        followed = tr.open("run.mcap", follow=True)
        table = followed.sql('SELECT n FROM "/n"')
        entered.wait()
        if os.fork() == 0:
            for call in (lambda: db.sql("SELECT 1"), subscription.wait):
                try:
                    call()
                except RuntimeError as error:
                    print("forked child" in str(error))
            subscription.end()
            db.close()
            del followed
            with tr.open("run.mcap") as own:
                print(own.sql('SELECT n FROM "/n"') == table, len(tr.default_hub().stores()))
            sys.exit()
        print(os.wait()[1])
        gate.set()
        log(2)
        print(db.latest_at("/n"))
    """
    assert output_of_program(tmp_path, live(program)) == "True\nTrue\nTrue 1\n0\n{'n': 2}\n"


def test_a_multiprocessing_worker_lets_its_subscribers_finish(tmp_path):
    program = """
        import multiprocessing
        def work():
            global db, rec
            db, rec = tr.open(), tr.Recording("worker")
            rec.add_sink(db.sink())
            db.subscribe(lambda events: print(events[-1].kind, flush=True))
            rec.log("/n", {})
        worker = multiprocessing.get_context("fork").Process(target=work)
        worker.start()
        worker.join()
    """
    assert output_of_program(tmp_path, program) == "chunk_added\nrecording_removed\n"
