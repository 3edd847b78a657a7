// An input is a file's content. It is read whole, or as it grows, and then every row is decoded.

#include <algorithm>
#include <numeric>

#include "memory_file.h"
#include "source/formats.h"
#include "source/ledger.h"
#include "source/message_channel.h"
#include "source/ros/bag_folder.h"
#include "source/ros/qos.h"
#include "spell.h"

namespace tailrace::fuzz {
namespace {
// NOLINTBEGIN(bugprone-throwing-static-initialization): the targets register themselves

/// Returns how many rows it has.
size_t read_rows(const store::Chunk& chunk) {
  const auto loaded = chunk.load(store::Keep::no);
  if (!loaded.ok()) return 0;
  const store::Rows& rows = **loaded;
  for (const store::Row& row : rows.rows()) touch(row.payload);
  for (const TimelineBounds& timeline : chunk.info().timelines)
    std::ignore = chunk.order(timeline.name);
  std::vector<int> wanted(rows.fields().size());
  std::iota(wanted.begin(), wanted.end(), 0);
  if (const auto decoded = rows.decode(wanted); decoded.ok()) {
    for (const Column& column : decoded->columns)
      require(spell(column).size() == rows.rows().size(), "a value for each row");
  }
  if (!rows.rows().empty()) std::ignore = rows.decode_row(0);
  return rows.rows().size();
}

bool read_file(Bytes content, std::string_view name, size_t slices, source::ReaderOptions options) {
  // With no budget, each block is read from the file again.
  const source::Context context{std::make_shared<store::Residency>(0),
                                std::make_shared<Problems>()};
  const auto file = std::make_shared<MemoryFile>();
  const source::FileReader::Setup setup{.context = context,
                                        .pool = std::make_shared<source::ChannelPool>(context),
                                        .ledger = std::make_shared<source::Ledger>(),
                                        .path = own_folder() + std::string(name),
                                        .file = file,
                                        .options = std::move(options)};
  std::vector<store::ChunkPtr> chunks;
  const auto take = [&](const source::Updates& updates) {
    for (const auto& [recording, update] : updates) {
      chunks.insert(chunks.end(), update.chunks.begin(), update.chunks.end());
      for (const auto& [parts, joined] : update.replacements) {
        for (const store::ChunkPtr& part : parts) std::erase(chunks, part);
        chunks.insert(chunks.end(), joined.begin(), joined.end());
      }
    }
  };
  std::unique_ptr<source::FileReader> reader;
  Progress progress;
  for (size_t slice = 1; slice <= slices; ++slice) {
    file->content = content.first(content.size() * slice / slices);
    if (!reader) {
      auto opened = source::open_reader(setup, /*is_whole=*/slice == slices);
      if (!opened.ok()) return false;
      reader = *std::move(opened);
    }
    if (reader && !reader->poll(take, {.progress = progress, .following = slice < slices}).ok())
      break;
  }
  size_t rows = 0;
  for (const store::ChunkPtr& chunk : chunks) rows += read_rows(*chunk);
  return rows > 0 && std::ranges::none_of(context.problems->list(), &Problem::is_damage);
}

/// A whole file opens by its index, and one that grows is scanned.
bool read_both_ways(Bytes content, std::string_view magic, std::string_view name,
                    const source::ReaderOptions& options = {}) {
  if (!to_text(content).starts_with(magic)) return false;
  read_file(content, name, 3, options);
  return read_file(content, name, 1, options);
}

const Target mcap("mcap", [](Bytes input) { return read_both_ways(input, "\x89MCAP", "a.mcap"); });
const Target rrd("rrd", [](Bytes input) { return read_both_ways(input, "RRF", "a.rrd"); });
const Target bag("bag", [](Bytes input) { return read_both_ways(input, "#ROSBAG ", "a.bag"); });
const Target db3("db3", [](Bytes input) { return read_both_ways(input, "SQLite f", "a.db3"); });

// Before the log stand --time-column, --time-unit, --date-order and --decimal-mark.
const Target text_log("text_log", [](Bytes input) {
  Parts parts(input);
  const source::ReaderOptions options{{}, parts.take(), parts.take(), parts.take(), parts.take()};
  return !parts.rest().empty() && read_both_ways(parts.rest()[0], "", "a.log", options);
});

// A metadata.yaml, or a topic's QoS profiles.
const Target bag_metadata("bag_metadata", [](Bytes input) {
  const std::string yaml(to_text(input));
  source::ros::carry_of("/topic", {{"offered_qos_profiles", yaml}});
  source::ros::number_policies(yaml);
  return source::ros::parse_bag_metadata(yaml).ok();
});

// NOLINTEND(bugprone-throwing-static-initialization)
}  // namespace
}  // namespace tailrace::fuzz
