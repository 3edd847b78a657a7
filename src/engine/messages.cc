#include "tailrace/messages.h"

#include <algorithm>
#include <set>

#include "engine/block_merge.h"
#include "engine/open_options.h"
#include "engine/time_merge.h"
#include "source/sources.h"
#include "store/bundle.h"

namespace tailrace {
namespace {

using Visit = std::function<bool(const RawMessage&)>;

/// Shows the visitor those rows of the blocks that it asked for.
class Presenter {
 public:
  Presenter(const Visit& visit, const ReadOptions& options)
      : visit_(visit),
        topics_(options.topics.begin(), options.topics.end()),
        times_{options.start.value_or(min_time), options.end.value_or(max_time)} {}

  bool wants(const std::string& topic) const { return topics_.empty() || topics_.contains(topic); }
  bool wants(const store::Chunk& chunk) const {
    return wants(chunk.topic()) && engine::log_times_of(chunk).overlaps(times_);
  }
  uint64_t count() const { return count_; }
  bool has_enough() const { return has_enough_; }

  Status show(std::span<const store::Row> rows, std::span<const source::Group::Place> places) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const store::Row& row = rows[i];
      const Known& known = find(*places[i].binding);
      if (known.channel == nullptr || !times_.contains(row.log_time)) continue;
      ++count_;
      if (!visit_({*known.channel, row.log_time, row.publish_time, row.sequence, known.is_static,
                   row.payload})) {
        has_enough_ = true;
        return cancelled("the visitor has enough");
      }
    }
    return {};
  }

 private:
  struct Known {
    const source::Binding* binding = nullptr;
    const RawChannel* channel = nullptr;  ///< Null if it is not wanted.
    bool is_static = false;
  };

  const Known& find(const source::Binding& binding) {
    Known& recent =
        recent_[reinterpret_cast<uintptr_t>(&binding) / sizeof binding % recent_.size()];
    if (recent.binding != &binding) [[unlikely]] {
      recent = {&binding, describe(*binding.channel), binding.role() == mcap::Role::static_rows};
    }
    return recent;
  }

  const RawChannel* describe(const source::MessageChannel& channel) {
    const auto [entry, is_new] = channels_.try_emplace(&channel);
    std::unique_ptr<RawChannel>& raw = entry->second;
    if (is_new && wants(channel.topic)) {
      const decode::Format& format = channel.format();
      raw = std::make_unique<RawChannel>(channel, channel.recording, format.schema_encoding,
                                         format.schema_data);
    }
    return raw.get();
  }

  const Visit& visit_;
  const std::set<std::string> topics_;
  const TimeRange times_;
  std::map<const source::MessageChannel*, std::unique_ptr<RawChannel>> channels_;
  std::vector<Known> recent_{1024};  ///< Spares most rows a search of `channels_`.
  uint64_t count_ = 0;
  bool has_enough_ = false;
};

Result<std::vector<store::ChunkPtr>> find_chunks(source::Sources& sources,
                                                 const ReadOptions& options,
                                                 const Presenter& presenter) {
  std::vector<store::ChunkPtr> chunks;
  std::set<std::string> topics;
  const auto is_wanted = [&](const store::ChunkPtr& chunk) { return presenter.wants(*chunk); };
  TR_TRY(sources.read([&](const store::Update& update) {
    for (const auto& channel : update.channels) topics.insert(channel->topic);
    std::ranges::copy_if(update.chunks, std::back_inserter(chunks), is_wanted);
  }));
  for (const std::string& topic : options.topics) {
    if (!topics.contains(topic))
      return unknown_name("topic", topic, {topics.begin(), topics.end()});
  }
  store::open_bundles(chunks);
  std::erase_if(chunks, std::not_fn(is_wanted));
  for (const store::ChunkPtr& chunk : chunks) {
    if (dynamic_cast<const source::MessageChunk*>(chunk.get()) == nullptr) {
      return unsupported(printable(chunk->topic()), ": a Rerun file holds columns, not messages");
    }
  }
  return chunks;
}

}  // namespace

Result<ReadReport> read_messages(const std::vector<std::string>& sources, const Visit& visit,
                                 const ReadOptions& options) {
  if (sources.empty()) return invalid_argument("name a source to read");
  if (options.open.follow) return invalid_argument("read_messages() cannot follow its sources");
  if (options.start.value_or(min_time) > options.end.value_or(max_time)) {
    return invalid_argument("the start is after the end");
  }
  TR_ASSIGN(source::ReaderOptions readers, engine::reader_options(options.open));
  readers.only_topics = options.topics;
  readers.bundles_blocks = options.start || options.end;
  const source::Context context{std::make_shared<store::Residency>(0),
                                std::make_shared<Problems>()};
  Progress progress;
  source::Sources files({sources, {}, readers}, context, progress);

  Presenter presenter(visit, options);
  TR_ASSIGN(auto chunks, find_chunks(files, options, presenter));
  const Status status =
      engine::merge_blocks(std::move(chunks), std::bind_front(&Presenter::show, &presenter));
  if (!status.ok() && !presenter.has_enough()) return status;
  return ReadReport{presenter.count(), engine::problem_lines(context.problems->list())};
}

}  // namespace tailrace
