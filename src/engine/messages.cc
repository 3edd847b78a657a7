#include "tailrace/messages.h"

#include <algorithm>
#include <set>

#include "engine/block_merge.h"
#include "engine/open_options.h"
#include "engine/time_merge.h"
#include "source/block_bundle.h"
#include "source/message_chunk.h"
#include "source/sources.h"

namespace tailrace {
namespace {

using engine::Presenter;

Result<std::vector<store::ChunkPtr>> find_chunks(source::Sources& sources,
                                                 const ReadOptions& options,
                                                 const Presenter& presenter) {
  std::vector<store::ChunkPtr> chunks;
  std::set<std::string> topics;
  const auto is_wanted = [&](const store::ChunkPtr& chunk) {
    return presenter.wants(chunk->topic(), engine::log_times_of(*chunk));
  };
  TR_TRY(sources.read([&](const store::Update& update) {
    for (const auto& channel : update.channels) topics.insert(channel->topic);
    std::ranges::copy_if(update.chunks, std::back_inserter(chunks), is_wanted);
  }));
  for (const std::string& topic : options.topics) {
    if (!topics.contains(topic))
      return unknown_name("topic", topic, {topics.begin(), topics.end()});
  }
  return chunks;
}

/// Those that hold a wanted chunk. Most bundles stay shut, since a chunk for each channel of each
/// block would take memory that grows with the file.
Result<std::vector<source::TimedBlock>> find_blocks(std::vector<store::ChunkPtr> chunks,
                                                    const Presenter& presenter) {
  const auto wants = [&](const std::string& topic, TimeRange times) {
    return presenter.wants(topic, times);
  };
  std::vector<source::TimedBlock> blocks;
  std::set<const source::BlockBundle*> listed;
  // One that is open has blocks already, whose damage may have been reported.
  std::erase_if(chunks, [&](const store::ChunkPtr& chunk) {
    const auto* bundle = dynamic_cast<const source::ChannelBundle*>(chunk.get());
    if (bundle == nullptr || bundle->blocks().is_open()) return false;
    if (listed.insert(&bundle->blocks()).second) bundle->blocks().list_blocks(wants, blocks);
    return true;
  });
  store::open_bundles(chunks);
  for (const store::ChunkPtr& chunk : chunks) {
    const TimeRange times = engine::log_times_of(*chunk);
    if (!wants(chunk->topic(), times)) continue;
    const auto* messages = dynamic_cast<const source::MessageChunk*>(chunk.get());
    if (messages == nullptr) {
      return unsupported(printable(chunk->topic()), ": a Rerun file holds columns, not messages");
    }
    blocks.push_back({times.min, {chunk, &messages->block()}});
  }
  return blocks;
}

}  // namespace

Result<ReadReport> read_messages(const std::vector<std::string>& sources,
                                 const Presenter::Visit& visit, const ReadOptions& options) {
  if (sources.empty()) return invalid_argument("name a source to read");
  if (options.open.follow) return invalid_argument("read_messages() cannot follow its sources");
  if (options.start.value_or(min_time) > options.end.value_or(max_time)) {
    return invalid_argument("the start is after the end");
  }
  TR_ASSIGN(source::ReaderOptions readers, engine::reader_options(options.open));
  readers.only_topics = options.topics;
  readers.bundles_blocks = true;
  const source::Context context{std::make_shared<store::Residency>(0),
                                std::make_shared<Problems>()};
  Progress progress;
  source::Sources files({sources, {}, readers}, context, progress);

  Presenter presenter(visit, options);
  TR_ASSIGN(auto chunks, find_chunks(files, options, presenter));
  TR_ASSIGN(auto blocks, find_blocks(std::move(chunks), presenter));
  const Status status = engine::merge_blocks(std::move(blocks), presenter);
  if (!status.ok() && !presenter.has_enough()) return status;
  return ReadReport{presenter.count(), engine::problem_lines(context.problems->list())};
}

}  // namespace tailrace
