"""What the server tells its operator: /metrics, /api/stats and /healthz."""

from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from recordings import counting, record
from server import serving


def scrape(server):
    """Each sample's value by its name and its labels' values, in the order of their names."""
    response = server.respond("/metrics")
    assert response.getheader("Content-Type") == "text/plain; version=0.0.4; charset=utf-8"
    samples = {}
    for family in text_string_to_metric_families(response.content.decode()):
        assert family.type in ("counter", "gauge")
        assert family.documentation
        for name, labels, value, *_ in family.samples:
            assert name.endswith("_total") == (family.type == "counter")
            key = (name, *(labels[label] for label in sorted(labels)))
            assert key not in samples
            samples[key] = value
    return samples


def test_metrics_and_stats_count_what_happened(tmp_path):
    path = counting(tmp_path / "run.mcap", range(100))
    with serving(path, options=["--memory-limit", "512MiB"]) as server:
        recording = server.wait_for_count(100)["recordings"][0]["id"]
        plot = {"topic": "/n", "path": ["n"], "start": 0, "end": 99, "buckets": 9}
        for _ in range(3):
            server.ask("/api/series", plot)
        server.ask("/api/sql", {"sql": "SELECT 1"})
        for _ in range(2):
            assert server.request("/api/sql", {"sql": "SELEC"})[0] == 400
        assert server.ask("/api/drop", {"start": 90}) == {"rows": 10}
        samples, stats = scrape(server), server.ask("/api/stats")

    def total(name):
        return sum(value for key, value in samples.items() if key[0] == name)

    assert samples["tailrace_topic_rows", recording, "/n"] == stats["rows"] == 90
    assert samples["tailrace_topic_bytes", recording, "/n"] > 0
    assert total("tailrace_dropped_rows_total") == 10
    assert samples["tailrace_sources", "finished"] == 1
    assert total("tailrace_source_bytes") == path.stat().st_size
    assert total("tailrace_memory_limit_bytes") == stats["memory"]["limit"] == 512 << 20
    assert samples["tailrace_memory_bytes", "index"] > 0
    assert total("tailrace_cache_hits_total") == stats["cache"]["hits"] > 0
    assert total("tailrace_cache_misses_total") == stats["cache"]["misses"] > 0
    assert total("tailrace_cache_evictions_total") == stats["cache"]["evicted_by_change"] > 0
    for outcome, count in {"answered": 1, "failed": 2, "timed_out": 0, "abandoned": 0}.items():
        assert samples["tailrace_queries_total", outcome] == stats["queries"][outcome] == count
    assert total("tailrace_query_seconds_total") == stats["queries"]["seconds"] > 0
    assert samples["tailrace_http_responses_total", "400"] == stats["responses"]["400"] == 2
    assert total("tailrace_problems") == sum(stats["problems"].values()) == 0


def test_connections_and_descriptors_are_counted_and_given_back(tmp_path):
    with serving(counting(tmp_path / "run.mcap", range(3))) as server:
        server.wait_for_count(3)
        asker = server.connect()

        def is_alone():
            stats = server.respond("/api/stats", connection=asker).json()
            listed = len(list(Path(f"/proc/{server.process_id}/fd").iterdir()))
            return stats["connections"]["open"] == 1 and (
                stats["process"]["open_descriptors"] == listed <= most
            )

        most = server.ask("/api/stats")["process"]["open_descriptors"]
        others = [server.connect() for _ in range(5)]
        for other in others:
            assert server.respond("/healthz", connection=other).content == b"ok\n"
        samples = scrape(server)
        assert 6 <= samples["tailrace_connections",] < samples["tailrace_connections_limit",]
        assert 5 < samples["process_open_fds",] < samples["process_max_fds",]
        assert samples["process_resident_memory_bytes",] > 1 << 20
        for other in others:
            other.close()
        server.wait_until(is_alone)
        asker.close()


def test_problems_are_counted_by_kind(tmp_path):
    with record(tmp_path / "run.mcap") as recorder:
        channel = recorder.channel("/n")
        for time, message in enumerate([{"n": 1}, b"{", b"["]):
            recorder.log(channel, time, message)
    with serving(tmp_path / "run.mcap", status=3) as server:
        server.wait_for_count(3)
        server.ask("/api/sql", {"sql": 'FROM "/n"'})
        assert scrape(server)["tailrace_problems", "bad_messages"] == 2
        assert server.ask("/api/stats")["problems"]["bad_messages"] == 2


@pytest.mark.parametrize(
    ("topics", "label"),
    [
        (['/a"} 7\nforged{x="\\'], '/a"} 7\nforged{x="\\'),
        (["/größe,b={c}#\\n"], "/größe,b={c}#\\n"),
        (["/a\r\x1b[2J", "/a\\x0d\\x1b[2J"], "/a\\x0d\\x1b[2J"),
    ],
)
def test_a_name_stays_one_label(tmp_path, topics, label):
    with record(tmp_path / "run.mcap") as recorder:
        for topic in topics:
            recorder.log(recorder.channel(topic), 0, {"n": 1})
    with serving(tmp_path / "run.mcap") as server:
        server.wait_for_count(len(topics))
        samples = scrape(server)
    rows = {key[2]: value for key, value in samples.items() if key[0] == "tailrace_topic_rows"}
    assert rows == {label: len(topics)}
    assert all(key[0].startswith(("tailrace_", "process_")) for key in samples)
