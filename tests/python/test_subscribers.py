"""Events, and those that hear of them."""

import threading

import pytest

import tailrace as tr
from command import TIMEOUT
from python_reading import Gated, Ledger, assert_adds_up, log_numbers, numbers_in
from recordings import counting

pytestmark = pytest.mark.filterwarnings("error")


def test_events_are_numbered_and_add_up_to_the_content(db, live):
    subscription = db.subscribe(Ledger())
    for n in range(300):
        log_numbers(live, [n * 7 % 300], f"/n/{n % 3}")
    assert_adds_up(subscription, db)
    db.drop("/n/0", start=100, end=200)
    db.drop("/n/1")
    live.log("/n/2", {"n": -1}, static=True)
    live.flush()
    assert_adds_up(subscription, db)
    with subscription.lock() as ledger:
        assert [number for number, *_ in ledger.events] == list(range(len(ledger.events)))
        assert set(ledger.reasons("chunk_removed")) == {"compacted", "dropped", "hidden"}
        assert subscription.statistics().events == len(ledger.events)


def test_a_batch_describes_its_change(db, live):
    batches = []
    with db.subscribe(batches.append):
        live.set_time("frame", sequence=3)
        log_numbers(live, [5])
        live.clear("/", recursive=True, time_ns=6)
        live.flush()
    assert {(batch.store, batch.recording.id) for batch in batches} == {(db.stores()[0], "r1")}
    arrival, channel, added = batches[0][:3]
    assert (arrival.kind, arrival.topic, arrival.chunk) == ("recording_added", "", None)
    assert (channel.channel.topic, channel.channel.encoding) == ("/n", "json")
    assert added.kind is tr.EventKind.chunk_added
    assert f"{added.kind} {added.reason}" == "chunk_added logged"
    assert added.kind in {"chunk_added"}
    chunk = added.chunk
    assert (chunk.topic, chunk.row_count, chunk.is_live, chunk.is_static) == ("/n", 1, True, False)
    assert chunk.timelines["frame"] == tr.TimelineBounds("frame", "sequence", 3, 3)
    assert chunk.read().select(["frame", "n"]).to_pylist() == [{"frame": 3, "n": 5}]
    (clear,) = (event.clear for batch in batches for event in batch if event.clear)
    assert (clear.times_ns["log_time"], clear.times_ns["frame"]) == (6, 3)
    assert clear.covers("/n")


def test_a_late_joiner_gets_the_content_only_with_replay(path):
    with tr.open(counting(path, range(100))) as db:
        assert_adds_up(replayed := db.subscribe(Ledger(), replay=True), db)
        with replayed.lock() as ledger, db.subscribe(Ledger()).lock() as without:
            assert ledger.rows == {"/n": 100}
            assert set(ledger.reasons("chunk_added")) == {"replayed"}
            assert len(db.stores()[0].replay()) == len(ledger.events)
            assert without.events == []


def test_joining_while_rows_arrive_misses_and_repeats_nothing(db, live):
    writer = threading.Thread(target=lambda: [log_numbers(live, [n]) for n in range(300)])
    writer.start()
    subscriptions = [db.subscribe(Ledger(), replay=True) for _ in range(10)]
    writer.join()
    for subscription in subscriptions:
        assert_adds_up(subscription, db)


def test_a_static_value_overwrites_the_one_before(db, live):
    subscription = db.subscribe(Ledger())
    for n in range(200):
        live.log("/image", tr.EncodedImage(b"\xff\xd8\xff" + bytes([n]) * 10_000), static=True)
        live.flush()
        assert db.latest_at("/image")["data"][-1] == n
    with subscription.lock() as ledger:
        assert ledger.reasons("chunk_removed") == ["overwritten"] * 199
        assert ledger.rows == {"/image": 1}
    assert db.statistics().memory.live < 20_000


def test_a_discarded_subscription_runs_until_it_has_heard_of_the_close(path):
    heard = []
    with tr.open() as db, tr.Recording("rover") as rec:
        db.subscribe(lambda events: heard.extend((each.kind, each.reason) for each in events))
        rec.add_sink(db.sink())
        rec.log("/n", {"n": 1})
    assert ("chunk_added", "logged") in heard
    assert heard[-1] == ("recording_removed", "closed")
    assert "<lambda>" not in [each.name for each in tr.default_hub().subscribers()]


def test_a_hub_tells_of_its_own_databases_and_a_database_of_its_own_stores(hub, db, path):
    counting(path, range(3))
    of_hub, of_db = hub.subscribe(Ledger()), db.subscribe(Ledger(), name="mine")
    with tr.default_hub().subscribe(Ledger()) as of_default, tr.open(path, hub=hub) as other:
        assert hub.stores() == other.stores() != []
        assert_adds_up(of_hub, other)
        with tr.open(path) as by_default:
            assert_adds_up(of_default, by_default)
    assert hub.stores() == []
    assert {"ledger", "mine"} <= {each.name for each in hub.subscribers()}
    with of_hub.lock() as ledger, of_db.lock() as untouched:
        assert ledger.reasons("recording_removed") == ["closed"]
        assert (ledger.chunks, untouched.events) == ({}, [])


@pytest.mark.parametrize("backlog_bytes", [None, 1000])
def test_a_slow_subscriber_holds_up_nothing_and_catches_up(db, live, backlog_bytes):
    slow = Gated()
    subscription = db.subscribe(slow, backlog_bytes=backlog_bytes)
    log_numbers(live, [0])
    assert slow.entered.wait(TIMEOUT)
    for n in range(1, 100):
        log_numbers(live, [n])
    assert (numbers_in(db), slow.events) == (list(range(100)), [])
    slow.gate.set()
    assert_adds_up(subscription, db)
    has_overflowed = backlog_bytes is not None
    assert bool(slow.reasons("reset")) == has_overflowed
    assert bool(subscription.statistics().missed_events) == has_overflowed


def test_exceptions_are_counted_and_each_fault_is_printed_once(db, live, capfd):
    def fragile(events):
        calls.append(len(events))
        raise KeyError("oh") if len(calls) < 3 else SystemExit

    calls = []
    subscription = db.subscribe(fragile)
    for n in range(3):
        log_numbers(live, [n])
    subscription.wait()
    assert subscription.statistics().errors == len(calls) >= 3
    printed = capfd.readouterr().err
    assert printed.count('the subscriber "fragile" failed:\nTraceback') == 2
    assert printed.count("KeyError: 'oh'") == 1
    assert numbers_in(db) == [0, 1, 2]
    subscription.end()


def test_on_error_hears_of_each_exception(hub, capfd):
    errors = []
    with hub.subscribe(lambda events: 1 / 0, on_error=errors.append):
        hub.feed([])
        hub.feed([])
    assert [type(error) for error in errors] == [ZeroDivisionError] * 2
    assert errors[0].__traceback__
    assert capfd.readouterr().err == ""


def test_a_lock_keeps_the_subscriber_from_running(db, live):
    subscription = db.subscribe(Ledger())
    with subscription.lock() as ledger:
        log_numbers(live, [1])
        subscription.wait()
        assert (numbers_in(db), ledger.events) == ([1], [])
    assert_adds_up(subscription, db)


def test_ending_discards_the_queue(hub):
    subscription = hub.subscribe(Ledger())
    with subscription.lock() as ledger:
        hub.feed([tr.Event("reset")])
        subscription.end()
    subscription.end()
    hub.feed([tr.Event("reset")])
    subscription.wait()
    assert (ledger.events, hub.subscribers()) == ([], [])


def test_events_can_be_fed_by_hand(hub):
    chunk = tr.Chunk.from_json("/n", [(2, {"n": 2}), (1, '{"n": 1}')])
    events = [
        tr.Event("chunk_added", number=7, chunk=chunk),
        tr.Event(tr.EventKind.channel_added, channel=tr.ChannelFormat("/n", "N", "json")),
        tr.Event("clear_removed", "dropped", clear=tr.Clear("/n", True, {"frame": 1})),
    ]
    first, second = [], []
    with hub.subscribe(first.append) as subscription, hub.subscribe(second.append):
        subscription.feed(events)
        hub.feed(tr.EventBatch(events[:1], recording="by hand"))
    assert [list(batch) for batch in first] == [events, events[:1]]
    assert [(batch.recording.id, batch.store.id) for batch in second] == [("by hand", 0)]
    assert second[0][0].chunk.read("n")["n"].to_pylist() == [1, 2]
    assert hub.stores() == []


def test_the_built_in_subscribers_follow_the_database(db, live):
    live.set_time("frame", sequence=4)
    log_numbers(live, range(100))
    tree = db.subscribe(tr.TopicTree(), replay=True)
    histograms = db.subscribe(tr.TimeHistograms(), replay=True)
    db.drop(start=10, end=59)
    with tree.lock() as topics, histograms.lock() as times:
        assert topics.recordings()[0].subtree("/") == db.recordings()[0].subtree("/")
        assert topics.recordings()[0].topics["/n"].rows == 50
        assert times.histogram("/n", buckets=2).counts == [10, 40]
        assert times.histogram(timeline="frame", start=4, end=4).counts == [50]


def test_a_topic_tree_shrinks_on_events_made_by_hand():
    tree = tr.TopicTree()
    chunk = tr.Chunk.from_json("/n", [(1, {})])
    for change, topics in [("added", ["/n"]), ("removed", [])]:
        channel = tr.Event(f"channel_{change}", channel=tr.ChannelFormat("/n", "", "json"))
        tree.on_events([channel, tr.Event(f"chunk_{change}", chunk=chunk)])
        assert list(tree.recordings()[0].topics) == topics


def test_every_kind_and_reason_passes_through_the_engine(hub):
    subjects = {
        "chunk": tr.Chunk.from_json("/n", [(1, {})]),
        "channel": tr.ChannelFormat("/n", "", "json"),
        "clear": tr.Clear("/n", id=tr.RowId(-1, 2**64 - 1, 3)),
    }
    events = [
        tr.Event(kind, reason, **{name: it for name, it in subjects.items() if name in kind})
        for kind in tr.EventKind
        for reason in tr.Reason
    ]
    heard = []
    with hub.subscribe(heard.extend):
        hub.feed(events)
    assert heard == events


async def _never_awaited(events):
    raise AssertionError


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda hub: hub.subscribe(7), TypeError, "callable or have on_events"),
        (lambda hub: hub.subscribe(Ledger), TypeError, "an instance, not the class Ledger"),
        (lambda hub: hub.subscribe(_never_awaited), TypeError, "cannot be async"),
        (lambda hub: hub.subscribe(print, name=1), TypeError, "name must be a str"),
        (lambda hub: hub.subscribe(print, on_error=1), TypeError, "on_error must be callable"),
        (lambda hub: hub.subscribe(print, backlog_bytes=-1), ValueError, "backlog_bytes"),
        (lambda hub: hub.feed(["reset"]), TypeError, "each event must be a tailrace.Event"),
        (lambda hub: tr.Event("added"), ValueError, "'added', not one of recording_added"),
        (lambda hub: tr.Event("chunk_added"), TypeError, "must be a tailrace.Chunk"),
        (lambda hub: tr.Event("reset", clear=tr.Clear("/")), TypeError, "reset event has no clear"),
        (lambda hub: tr.Chunk.from_json("/n", []), ValueError, "needs a row"),
        (lambda hub: tr.Chunk.from_json("/n", [(1, "{")]), ValueError, "row 0 is not JSON"),
        (lambda hub: tr.Chunk.from_json("/n", [{"n": 1}]), TypeError, "row 0 must be a pair"),
    ],
)
def test_a_wrong_call_names_its_fault(hub, call, error, words):
    with pytest.raises(error, match=words):
        call(hub)
    assert hub.subscribers() == []
