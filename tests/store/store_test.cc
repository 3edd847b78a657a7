#include <arrow/array/data.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "store/latest_at.h"
#include "store/range.h"
#include "store/topic_tree.h"
#include "support/expect.h"
#include "support/memory_chunk.h"

namespace tailrace::store {
namespace {

using test::TestRow;
using test::TestSource;
using Values = std::map<std::string, int64_t>;
using Samples = std::multiset<std::pair<Time, int64_t>>;

Values latest(const TestSource& source, const std::string& topic, const std::string& timeline,
              Time at) {
  Values values;
  const Latest found = (*latest_at(source.store(), topic, timeline, at)).value_or(Latest());
  for (const auto& [field, column] : found.values) {
    if (column && !column->IsNull(0)) values[field] = column->GetValues<int64_t>(1)[0];
  }
  return values;
}

Samples between(const TestSource& source, const RangeQuery& query) {
  Samples samples;
  const auto collect = [&](const Slice& slice) {
    for (const auto& [time, row] : slice.entries) {
      if (slice.column->IsValid(row))
        samples.emplace(time, slice.column->GetValues<int64_t>(1)[row]);
    }
  };
  EXPECT_TRUE(test::ok(range(source.store(), query, collect).status()));
  return samples;
}

/// The data model's rules, applied to plain lists in the slowest and clearest way.
class Twin {
 public:
  struct Entry {
    std::string topic;
    TestRow row;
    bool is_static = false;

    bool writes(const std::string& field) const {
      return !row.partial || row.values.contains(field);
    }
    std::optional<Time> time(std::string_view timeline) const {
      return timeline == "frame" ? row.frame : row.log_time;
    }
  };

  Values latest(const std::string& topic, const std::string& timeline, Time at) const {
    Values values;
    for (const std::string field : {"a", "b", "c"}) {
      const Entry* best = static_writer(topic, field);
      if (best == nullptr) best = temporal_writer(topic, field, timeline, at);
      if (best && best->row.values.contains(field) && !is_cleared(*best, timeline, at)) {
        values[field] = best->row.values.at(field);
      }
    }
    return values;
  }

  Samples between(const RangeQuery& query) const {
    Samples samples;
    const std::string field(query.field);
    if (static_writer(query.topic, field)) return samples;
    for (const Entry& entry : entries) {
      const auto time = entry.time(query.timeline);
      if (entry.topic == query.topic && !entry.is_static && time && query.times.contains(*time) &&
          entry.row.values.contains(field)) {
        samples.emplace(*time, entry.row.values.at(field));
      }
    }
    return samples;
  }

  std::vector<Entry> entries;
  std::vector<Clear> clears;

 private:
  const Entry* static_writer(std::string_view topic, const std::string& field) const {
    const Entry* best = nullptr;
    for (const Entry& entry : entries) {
      if (entry.topic != topic || !entry.is_static || !entry.writes(field)) continue;
      if (best == nullptr || entry.row.id > best->row.id) best = &entry;
    }
    return best;
  }

  const Entry* temporal_writer(const std::string& topic, const std::string& field,
                               const std::string& timeline, Time at) const {
    const Entry* best = nullptr;
    Rank best_rank;
    for (const Entry& entry : entries) {
      const auto time = entry.time(timeline);
      if (entry.topic != topic || entry.is_static || !entry.writes(field)) continue;
      if (!time || *time > at || is_cleared(entry, timeline, at)) continue;
      if (best == nullptr || Rank{*time, entry.row.id} > best_rank) {
        best = &entry;
        best_rank = {*time, entry.row.id};
      }
    }
    return best;
  }

  bool is_cleared(const Entry& entry, const std::string& timeline, Time at) const {
    return std::ranges::any_of(clears, [&](const Clear& clear) {
      if (entry.topic != clear.topic &&
          !(clear.recursive && entry.topic.starts_with(clear.topic + "/"))) {
        return false;
      }
      if (clear.times.empty()) return entry.row.id < clear.id;
      if (entry.is_static || !clear.times.contains(timeline)) return false;
      const Rank rank{clear.times.at(timeline), clear.id};
      return rank.time <= at && Rank{entry.time(timeline).value_or(0), entry.row.id} < rank;
    });
  }
};

/// Makes the same random changes to a store and to its twin.
class Scenario {
 public:
  explicit Scenario(uint64_t seed) : random_(seed) {}

  void change() {
    const std::string topic = any_topic();
    if (random_.one_in(8)) {
      Clear clear{topic, random_.one_in(2), any_id()};
      if (!random_.one_in(10)) clear.times = {{"log_time", any_time()}};
      if (!clear.times.empty() && random_.one_in(2)) clear.times["frame"] = any_time();
      twin.clears.push_back(clear);
      source.add(clear);
    } else if (random_.one_in(25)) {
      twin.entries.push_back({topic, any_row(0), true});
      source.add_static(topic, twin.entries.back().row);
    } else {
      std::vector<TestRow> rows(1 + random_.below(4));
      const Time start = any_time();
      for (TestRow& row : rows) twin.entries.push_back({topic, row = any_row(start)});
      source.add(topic, rows);
    }
  }

  void compare() {
    const std::string topic = any_topic();
    const std::string timeline = random_.one_in(2) ? "frame" : "log_time";
    const Time at = any_time();
    ASSERT_EQ(latest(source, topic, timeline, at), twin.latest(topic, timeline, at));
    const RangeQuery query{topic, "b", timeline, {at, at + random_.below(20)}};
    ASSERT_EQ(between(source, query), twin.between(query));
  }

  TestSource source;
  Twin twin;

 private:
  std::string any_topic() { return std::array{"/a", "/a/b", "/ab"}.at(random_.below(3)); }
  Time any_time() { return random_.below(60) - 10; }
  RowId any_id() { return {random_.below(1000), 0, ++serial_}; }

  TestRow any_row(Time start) {
    TestRow row{any_id(), start + random_.below(6), {}, {}, !random_.one_in(3)};
    if (!random_.one_in(4)) row.frame = any_time();
    for (const char* field : {"a", "b", "c"}) {
      if (random_.one_in(2)) row.values[field] = static_cast<int64_t>(++serial_);
    }
    return row;
  }

  test::Random random_;
  uint64_t serial_ = 0;
};

TEST(Store, AnswersAsItsNaiveTwinDoes) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Scenario scenario(seed);
    for (int step = 0; step < 150; ++step) {
      scenario.change();
      ASSERT_NO_FATAL_FAILURE(scenario.compare()) << "seed " << seed << ", step " << step;
    }
  }
}

std::set<ChunkPtr> chunks_in(const Store& store) {
  std::set<ChunkPtr> chunks;
  for (const std::string& topic : store.topics()) {
    const Selection selection = store.select(topic, "log_time", TimeRange::all());
    chunks.insert(selection.chunks.begin(), selection.chunks.end());
    chunks.insert(selection.statics.chunks().begin(), selection.statics.chunks().end());
  }
  return chunks;
}

struct Ledger {
  std::set<ChunkPtr> chunks;
  uint64_t next_number = 0;
  int deletions = 0;

  void enter(const Event& event) {
    EXPECT_EQ(event.number, next_number++);
    if (const auto* added = std::get_if<ChunkAdded>(&event.change)) chunks.insert(added->chunk);
    if (const auto* deleted = std::get_if<ChunkDeleted>(&event.change)) {
      EXPECT_EQ(chunks.erase(deleted->chunk), 1);
      ++deletions;
    }
  }
};

TEST(Store, EventsAddUpToItsContent) {
  Scenario scenario(7);
  const TopicTree tree(scenario.source.hub);
  Ledger ledger;
  const Hub::Subscription subscription(scenario.source.hub, [&](const EventBatch& batch) {
    for (const Event& event : batch.events) ledger.enter(event);
    EXPECT_EQ(ledger.chunks, chunks_in(scenario.source.store()));
  });
  for (int step = 0; step < 300; ++step) scenario.change();
  EXPECT_GT(ledger.deletions, 0);

  uint64_t rows = 0;
  for (const ChunkPtr& chunk : ledger.chunks) rows += chunk->info().row_count;
  const RecordingSummary summary = tree.recordings().at(0);
  for (const auto& [name, topic] : summary.topics) rows -= topic.rows();
  EXPECT_EQ(rows, 0);
}

TEST(Store, FreesWhatAStaticRowReplacesOrHides) {
  TestSource source;
  source.add("/a", {{{1}, 5, {}, {{"a", 1}}}});
  const std::weak_ptr<const Chunk> hidden = *chunks_in(source.store()).begin();
  source.add_static("/a", {{2}, 0, {}, {{"a", 2}}});
  EXPECT_TRUE(hidden.expired());
  const std::weak_ptr<const Chunk> replaced = *chunks_in(source.store()).begin();
  source.add_static("/a", {{3}, 0, {}, {{"a", 3}}});
  EXPECT_TRUE(replaced.expired());
  EXPECT_EQ(latest(source, "/a", "frame", min_time), (Values{{"a", 3}}));
}

TEST(Store, LatestAtLoadsOnlyTheChunkThatHasTheAnswer) {
  TestSource source;
  for (int64_t n = 0; n < 1000; ++n) source.add("/a", {{{n}, 10 * n, {}, {{"a", n}}}});
  EXPECT_EQ(latest(source, "/a", "log_time", 5005), (Values{{"a", 500}}));
  EXPECT_EQ(source.counts.loads, 2);  // Once for its order, and once for the row.
}

struct Blob {
  size_t size;
  size_t bytes() const { return size; }
};

TEST(Residency, DropsWhatWasUsedLeastRecentlyAndWhatHasNoOwner) {
  const auto residency = std::make_shared<Residency>(25'000);
  std::string made;
  {
    const Residency::Owner owner(residency);
    for (const char name : std::string("abacab")) {
      std::ignore = owner.get<Blob>({name}, Keep::yes, [&]() -> Result<Blob> {
        made += name;
        return Blob{10'000};
      });
      EXPECT_LE(residency->bytes(), 25'000);
    }
  }
  EXPECT_EQ(made, "abcb");
  EXPECT_EQ(residency->bytes(), 0);
}

}  // namespace
}  // namespace tailrace::store
