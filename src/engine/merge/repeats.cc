#include "engine/merge/repeats.h"

#include <algorithm>

#include "base/stop.h"
#include "engine/time_merge.h"
#include "source/ros/qos.h"

namespace tailrace::engine::merging {
namespace {

/// How long after a file's first message its recorder may still be writing repeats.
constexpr Time opening_nanos = nanos_per_second;
/// The most messages of one topic that it may repeat.
constexpr size_t max_depth = 4096;

using TopicKey = std::pair<std::string, std::string>;  ///< The recording, and the name.

struct File {
  Time start = max_time;
  std::vector<ChunkPtr> chunks;
};

std::vector<File> files_by_start(const Input& input) {
  std::vector<File> files;
  const source::Segment* segment = nullptr;
  for (const ChunkPtr& chunk : input.chunks()) {
    if (std::exchange(segment, &chunk->block().segment()) != segment) files.emplace_back();
    files.back().start = std::min(files.back().start, log_times_of(*chunk).min);
    files.back().chunks.push_back(chunk);
  }
  std::ranges::stable_sort(files, {}, &File::start);
  return files;
}

uint64_t hash_payload(const source::StoredMessage& message) {
  return std::hash<std::string_view>()(to_text(message.row.payload));
}

class RepeatFinder {
 public:
  explicit RepeatFinder(const Input& input) : input_(input) {
    for (const OutputChannel& channel : input.channels()) {
      const mcap::Carry carry = source::ros::carry_of(channel.spec.topic, channel.spec.metadata);
      if (channel.adopted && carry.latch > 0) latched_.insert(&channel);
    }
  }

  Status visit(const File& file) {
    if (!history_.empty()) TR_TRY(find_in(file));
    return remember(file);
  }

  mcap::IdentitySet repeats;

 private:
  struct Opener {
    uint64_t arrival = 0;
    Time time = 0;
    uint64_t hash = 0;
    mcap::Identity identity;
  };

  bool is_latched(const source::StoredMessage& message) const {
    return latched_.contains(&input_.channel_of(message));
  }
  static TopicKey key_of(const source::MessageChunk& chunk) {
    return {chunk.group().channel->recording, chunk.topic()};
  }

  Status find_in(const File& file) {
    std::map<TopicKey, std::vector<Opener>> openers;
    uint64_t first_unlatched = UINT64_MAX;
    for (const ChunkPtr& chunk : file.chunks) {
      if (saturating_subtract(log_times_of(*chunk).min, file.start) > opening_nanos) continue;
      TR_ASSIGN(const auto messages, input_.load(*chunk));
      for (const source::StoredMessage& message : messages.all) {
        const store::Row& row = message.row;
        if (!is_latched(message)) {
          first_unlatched = std::min(first_unlatched, row.arrival);
        } else if (saturating_subtract(row.log_time, file.start) <= opening_nanos) {
          openers[key_of(*chunk)].push_back(
              {row.arrival, row.log_time, hash_payload(message), identity_of(message)});
        }
      }
    }
    for (auto& [topic, found] : openers) {
      std::erase_if(found, [&](const Opener& opener) {
        return opener.time != file.start && opener.arrival > first_unlatched;
      });
      std::ranges::sort(found, {}, &Opener::arrival);
      take_longest_match(found, history_[topic]);
    }
    return {};
  }

  void take_longest_match(std::span<const Opener> openers, const std::deque<uint64_t>& history) {
    for (size_t count = std::min(openers.size(), history.size()); count > 0; --count) {
      const std::ranges::subrange last(history.end() - static_cast<ptrdiff_t>(count),
                                       history.end());
      if (!std::ranges::equal(openers.first(count), last, {}, &Opener::hash)) continue;
      for (const Opener& opener : openers.first(count)) repeats.insert(opener.identity);
      return;
    }
  }

  Status remember(const File& file) {
    for (const ChunkPtr& chunk : file.chunks) {
      const auto latched = [this](const auto* channel) { return latched_.contains(channel); };
      if (std::ranges::none_of(input_.channels_of(*chunk), latched)) continue;
      TR_ASSIGN(const auto messages, input_.load(*chunk));
      std::deque<uint64_t>& history = history_[key_of(*chunk)];
      for (const source::StoredMessage& message : messages.all) {
        if (!is_latched(message) || repeats.contains(identity_of(message))) continue;
        history.push_back(hash_payload(message));
        if (history.size() > max_depth) history.pop_front();
      }
    }
    return {};
  }

  const Input& input_;
  std::set<const OutputChannel*> latched_;
  std::map<TopicKey, std::deque<uint64_t>> history_;  ///< The last payloads' hashes.
};

}  // namespace

Result<mcap::IdentitySet> find_repeats(const Input& input, const std::stop_token& stop) {
  RepeatFinder finder(input);
  for (const File& file : files_by_start(input)) {
    TR_TRY(check_running(stop));
    TR_TRY(finder.visit(file));
  }
  return std::move(finder.repeats);
}

}  // namespace tailrace::engine::merging
