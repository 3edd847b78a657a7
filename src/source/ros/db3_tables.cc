#include "source/ros/db3_tables.h"

#include <set>
#include <thread>

#include "base/errors.h"
#include "mcap/side_channel.h"
#include "source/ros/bag_folder.h"
#include "source/ros/compression.h"

namespace tailrace::source::ros {
namespace {

using End = Db3Tables::Listing::End;

/// What a loaded row takes, apart from its payload.
constexpr uint64_t row_overhead = 32;
constexpr std::string_view hash_key = "topic_type_hash";

std::string rows_from(uint64_t id, std::string_view last_column) {
  return concat("SELECT rowid, topic_id, timestamp, ", last_column,
                " FROM messages WHERE rowid >= ", id, " ORDER BY rowid");
}

/// An id past the limit becomes one that no topic has.
uint16_t topic_id(int64_t id) {
  return static_cast<uint16_t>(std::min(static_cast<uint64_t>(id), Declaration::id_limit));
}

Declaration declare(const SqlRow& topic) {
  Declaration declared{{.id = topic_id(topic.integer(0)),
                        .topic = topic.text("name"),
                        .message_encoding = topic.text("serialization_format")},
                       {.name = topic.text("type")}};
  // Under the keys that rosbag2 gives them in MCAP. The oldest bags have neither column.
  declared.channel.metadata.emplace(mcap::qos_key, topic.text("offered_qos_profiles"));
  if (const std::string hash = topic.text("type_description_hash"); !hash.empty()) {
    declared.channel.metadata.emplace(hash_key, hash);
  }
  return declared;
}

void offer_definition(const SqlRow& definition, MessageTypes& types, Declaration& topic) {
  auto& [channel, schema] = topic;
  if (definition.text("topic_type") != schema.name) return;
  const std::string encoding = definition.text("encoding");
  const std::string hash = definition.text("type_description_hash");
  const auto own = channel.metadata.find(hash_key);
  const bool is_own = hash == (own == channel.metadata.end() ? "" : own->second);
  if (encoding == "unknown" || (!is_own && !schema.data.empty())) return;
  const bool is_placeholder = !is_own && !hash.empty() && !hash.starts_with("RIHS");
  if (is_placeholder && types.define(schema.name)) return;
  schema.encoding = encoding;
  schema.data = definition.text("encoded_message_definition");
}

}  // namespace

Status Db3Tables::read_steadily(const std::function<bool()>& read) const {
  constexpr int patience = 50;  // For a file that stands still and is not whole.
  constexpr int most_tries = 5000;
  for (int tries = 1; tries <= most_tries; ++tries) {
    TR_ASSIGN(const SqliteFile::Version before, database_.version());
    if (read()) return {};
    TR_ASSIGN(const SqliteFile::Version after, database_.version());
    if (before == after && (after.is_whole || tries >= patience)) return {};
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return {StatusCode::io_error, "it keeps changing while it is read"};
}

Result<Extract> Db3Tables::extract(uint64_t begin, uint64_t end) const {
  Extract out;
  Status outcome;
  uint64_t next = 0;
  TR_TRY(read_steadily([&] {
    out = {};
    next = begin;
    outcome = database_.select(rows_from(begin, "data"), [&](const SqlRow& row) {
      const auto id = static_cast<uint64_t>(row.integer(0));
      if (id < next || id >= end) return false;
      if (topic_id(row.integer(1)) < Declaration::id_limit) {
        out.add(id, topic_id(row.integer(1)), row.integer(2), row.bytes(3));
      } else {
        out.faults.push_back(concat("skipped the row ", id, ": its topic's id, ", row.integer(1),
                                    ", is past the limit of ", Declaration::id_limit));
      }
      next = id + 1;
      return next < end;
    });
    return out.messages.size() + out.faults.size() == end - begin;
  }));
  if (!outcome.ok() && outcome.code() != StatusCode::damaged) return outcome;
  if (next < end) {
    out.faults.push_back(concat("skipped the rows ", next, " to ", end - 1, ": ",
                                outcome.ok() ? "they are missing" : outcome.message()));
  }
  return out;
}

Result<Db3Tables::Listing> Db3Tables::list(uint64_t begin, uint64_t size) const {
  TR_ASSIGN(const SqliteFile::Version before, database_.version());
  Listing all{{.offset = begin, .records_end = begin}};
  std::optional<mcap::ChunkGroup> before_gap;
  mcap::ChunkGroup& group = all.group;
  Status disorder;
  const Status outcome = database_.select(rows_from(begin, "length(data)"), [&](const SqlRow& row) {
    const int64_t id = row.integer(0);
    if (std::cmp_less(id, group.records_end) || id == INT64_MAX) {
      disorder = damaged("their ids are out of order");
      return false;
    }
    if (group.records_end == 0 && id == 1) group.offset = group.records_end = 1;
    if (!before_gap && std::cmp_not_equal(id, group.records_end)) before_gap = group;
    const auto time = static_cast<uint64_t>(row.integer(2));
    include(group, {topic_id(row.integer(1)), 1, time, time});
    group.records_end = id + 1;
    group.uncompressed_size += row.integer(3) + row_overhead;
    if (group.uncompressed_size >= size) all.end = End::full;
    return all.end != End::full;
  });
  if (!outcome.ok() && outcome.code() != StatusCode::damaged) return outcome;
  all.damage = outcome.ok() ? disorder : outcome;
  TR_ASSIGN(const SqliteFile::Version after, database_.version());
  if (before_gap && before != after) return Listing{*std::move(before_gap), End::pending};
  if (all.end == End::full) return all;
  if (before != after || !after.is_whole) {
    all.end = End::pending;
  } else if (!all.damage.ok()) {
    all.end = End::damaged;
  }
  return all;
}

std::optional<uint64_t> Db3Tables::find_sound_row(uint64_t id) const {
  // Row by row at first, then in steps that grow, since the table may have no sound end.
  for (uint64_t skipped = 1; skipped < INT64_MAX - id; skipped += 1 + skipped / 16) {
    std::optional<uint64_t> found;
    bool is_out_of_order = false;
    const Status outcome =
        database_.select(rows_from(id + skipped, "length(data)"), [&](const SqlRow& row) {
          is_out_of_order = std::cmp_less(row.integer(0), id + skipped);
          found = row.integer(0);
          return false;
        });
    if (outcome.ok() && !is_out_of_order) return found;
  }
  return std::nullopt;
}

Status Db3Tables::check_kind() const {
  std::set<std::string> tables;
  const Status listed = database_.select("SELECT name FROM sqlite_master WHERE type = 'table'",
                                         [&](const SqlRow& row) {
                                           tables.insert(row.text("name"));
                                           return true;
                                         });
  if (!listed.ok() || (tables.contains("topics") && tables.contains("messages"))) return {};
  // Its writer may be in the middle of making these.
  for (const char* name : {"schema", "metadata", "topics", "message_definitions"})
    tables.erase(name);
  if (tables.empty()) return {};
  return unsupported("not a ROS 2 bag: this SQLite database lacks the table topics or messages");
}

Result<std::vector<Declaration>> Db3Tables::topics(MessageTypes& types) const {
  std::vector<Declaration> topics;
  Status outcome;
  TR_TRY(read_steadily([&] {
    topics.clear();
    bool has_definitions = false;
    const auto add_topic = [&](const SqlRow& row) {
      has_definitions = row.integer(1) > 0;
      Declaration declared = declare(row);
      if (declared.channel.id < Declaration::id_limit) topics.push_back(std::move(declared));
      return true;
    };
    const auto add_definition = [&](const SqlRow& row) {
      for (Declaration& topic : topics) offer_definition(row, types, topic);
      return true;
    };
    outcome = database_.select(
        "SELECT id, (SELECT count(*) FROM sqlite_master WHERE name = 'message_definitions'), * "
        "FROM topics",
        add_topic);
    if (outcome.ok() && has_definitions) {
      outcome = database_.select("SELECT * FROM message_definitions", add_definition);
    }
    return outcome.ok();
  }));
  TR_TRY(outcome);
  return topics;
}

bool Db3Tables::has_compressed_messages() const {
  bool found = false;
  std::ignore = database_.select(rows_from(0, "data"), [&](const SqlRow& row) {
    found = is_compressed(row.bytes(3));
    return false;
  });
  return found;
}

bool Db3Tables::has_closing_summary(uint64_t messages) const {
  // rosbag2 stores one when it opens the file too, and older releases have no such table.
  int summaries = 0;
  std::string last;
  std::ignore = database_.select("SELECT metadata FROM metadata", [&](const SqlRow& row) {
    last = row.text("metadata");
    return ++summaries < 2;
  });
  if (summaries != 1) return summaries > 1;
  const Result<BagMetadata> summary = parse_bag_metadata(last);
  return summary.ok() && summary->files.size() == 1 && messages > 0 &&
         summary->messages == messages;
}

}  // namespace tailrace::source::ros
