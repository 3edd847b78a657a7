#include "engine/cat.h"

#include <algorithm>

#include "engine/message_lines.h"
#include "engine/time_merge.h"

namespace tailrace::engine {
namespace {

class TopicFilter {
 public:
  explicit TopicFilter(const std::set<std::string>& wanted) : wanted_(wanted) {}

  std::vector<store::ChunkPtr> chunks_of(const store::Update& update) {
    for (const auto& channel : update.channels) seen_.insert(channel->topic);
    std::vector<store::ChunkPtr> chunks = update.chunks;
    if (!wanted_.empty()) {
      std::erase_if(chunks, [&](const auto& chunk) { return !wanted_.contains(chunk->topic()); });
    }
    return chunks;
  }

  Status check_all_seen() const {
    for (const std::string& topic : wanted_) {
      if (!seen_.contains(topic)) return unknown_name("topic", topic, {seen_.begin(), seen_.end()});
    }
    return {};
  }

 private:
  const std::set<std::string>& wanted_;
  std::set<std::string> seen_;
};

/// The chunks are those of one block.
Status write_in_arrival_order(const std::vector<store::ChunkPtr>& chunks, CatOutput& output) {
  std::vector<MessageLines> loaded;
  // Rows from a connection have no place in a file, and go by their ids.
  std::vector<std::tuple<uint64_t, RowId, size_t, size_t>> order;
  for (const store::ChunkPtr& chunk : chunks) {
    TR_ASSIGN(MessageLines lines, MessageLines::open(chunk));
    for (size_t row = 0; row < lines.rows().size(); ++row) {
      order.emplace_back(lines.rows()[row].arrival, lines.rows()[row].id, loaded.size(), row);
    }
    loaded.push_back(std::move(lines));
  }
  std::ranges::sort(order);
  std::string line;
  for (const auto& [arrival, id, chunk, row] : order) {
    line.clear();
    loaded[chunk].append_line(line, row);
    TR_TRY(output.write(line));
  }
  return {};
}

Status write_in_time_order(std::vector<store::ChunkPtr> chunks, CatOutput& output,
                           Progress& progress) {
  progress.begin("Printing", chunks.size());
  std::string line;
  const auto spell = [&](const store::ChunkPtr& chunk, RankSorter& sorter) -> Status {
    TR_ASSIGN(const MessageLines lines, MessageLines::open(chunk));
    for (size_t row = 0; row < lines.rows().size(); ++row) {
      line.clear();
      lines.append_line(line, row);
      TR_TRY(sorter.add(lines.rows()[row].rank(), to_bytes(line)));
    }
    ++progress.done;
    return {};
  };
  return merge_by_time(std::move(chunks), spell,
                       [&](Bytes item) { return output.write(to_text(item)); });
}

Status follow(source::Sources& sources, source::Until until, const CatOptions& options,
              CatOutput& output) {
  TopicFilter filter(options.topics);
  std::stop_source stop;
  const std::stop_callback forward(options.stop, [&] { stop.request_stop(); });
  Status failure;
  const auto attempt = [&](const auto& write) {
    if (failure.ok()) failure = write();
    if (!failure.ok()) stop.request_stop();
  };
  const auto print = [&](const store::Update& update) {
    attempt([&] { return write_in_arrival_order(filter.chunks_of(update), output); });
  };
  const auto flush = [&] { attempt([&] { return output.flush(); }); };
  const auto tell = [&](const std::string& path, const std::string& what) {
    if (options.on_notice) options.on_notice(concat(path, ": ", what));
  };
  source::Follower follower(sources, {until, /*keeps_chunks=*/false, print, flush, tell, tell});
  TR_TRY(follower.open());
  const Status followed = follower.run(stop.get_token());
  flush();
  TR_TRY(followed);
  return stop.stop_requested() ? failure : filter.check_all_seen();
}

}  // namespace

Status cat(source::Sources& sources, const CatOptions& options, CatOutput& output,
           Progress& progress) {
  if (options.follow_until) return follow(sources, *options.follow_until, options, output);
  TopicFilter filter(options.topics);
  std::vector<store::ChunkPtr> chunks;
  TR_TRY(sources.read([&](const store::Update& update) {
    std::ranges::move(filter.chunks_of(update), std::back_inserter(chunks));
  }));
  TR_TRY(filter.check_all_seen());
  TR_TRY(write_in_time_order(std::move(chunks), output, progress));
  return output.flush();
}

}  // namespace tailrace::engine
