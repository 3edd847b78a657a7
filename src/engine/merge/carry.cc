#include "engine/merge/carry.h"

#include <algorithm>

#include "base/stop.h"
#include "engine/time_merge.h"
#include "source/ros/qos.h"
#include "store/clears.h"
#include "store/survivors.h"

namespace tailrace::engine::merging {
namespace {

using store::Candidate;
using store::Change;
using store::KnownType;
using store::LastRows;

/// How one channel's rows are carried.
struct Rule {
  uint32_t latch = 0;
  Time oldest = min_time;  ///< Earlier rows are too old to count.
  bool is_keyed = false;
  bool is_video = false;
};

Rule rule_for(const OutputChannel& channel, Time start) {
  const mcap::ChannelSpec& spec = channel.spec;
  if (spec.role != mcap::Role::temporal) return {};
  const mcap::Carry carry =
      spec.carry == mcap::Carry() ? source::ros::carry_of(spec.topic, spec.metadata) : spec.carry;
  const KnownType type = store::known_type(spec.schema.name);
  return {carry.latch, carry.max_age ? saturating_subtract(start, *carry.max_age) : min_time,
          store::is_keyed(type), carry.video || type == KnownType::video};
}

/// What one topic of one recording may carry.
struct TopicState {
  std::map<uint64_t, LastRows> statics;  ///< By key. Their ranks have no time.
  /// By channel, since each publisher latches for itself, and by key.
  std::map<std::pair<const OutputChannel*, uint64_t>, LastRows> latched;
  store::KeyedRows keyed;
  store::LastFrames video;
  Time oldest_video = min_time;  ///< A video is as old as its last frame.
};

struct RecordingState {
  std::map<std::string, TopicState> topics;
  store::Clears clears;
  std::map<RowId, Candidate> clear_rows;
};

/// What only decoding tells of a chunk's rows. Each is empty if the chunk's type has no such thing.
struct Content {
  std::vector<std::vector<Change>> changes;
  std::vector<bool> keyframes;
};

/// By recording, the last row with a time up to the clip's end.
using LastRanks = std::map<std::string, std::optional<store::Rank>>;

/// Some rows of each chunk, by its id.
using Places = std::map<uint64_t, std::vector<uint32_t>>;

bool is_temporal(const source::MessageChunk& chunk) {
  return chunk.group().role == mcap::Role::temporal;
}

/// `chunks` come latest first. Looks only in the recordings that need it.
Result<LastRanks> find_last_ranks(const Input& input, const std::vector<ChunkPtr>& chunks,
                                  Time end) {
  LastRanks ranks;
  for (const ChunkPtr& chunk : chunks) {
    if (!is_temporal(*chunk) && log_times_of(*chunk).max > end)
      ranks[chunk->group().channel->recording];
  }
  for (const ChunkPtr& chunk : chunks) {
    const auto found = ranks.find(chunk->group().channel->recording);
    const TimeRange times = log_times_of(*chunk);
    if (found == ranks.end() || !is_temporal(*chunk) || times.min > end) continue;
    std::optional<store::Rank>& last = found->second;
    if (last && times.max < last->time) continue;
    TR_ASSIGN(const auto messages, input.load(*chunk));
    for (const source::StoredMessage& message : messages.all) {
      if (message.row.log_time <= end) last = std::max(last, std::optional(message.row.rank()));
    }
  }
  return ranks;
}

class CarryFinder {
 public:
  CarryFinder(const Input& input, TimeRange clip, LastRanks last_ranks,
              const mcap::IdentitySet& dropped)
      : input_(input),
        start_(clip.min),
        end_(clip.max),
        last_ranks_(std::move(last_ranks)),
        dropped_(dropped) {
    for (const OutputChannel& channel : input.channels())
      rules_[&channel] = rule_for(channel, start_);
  }

  /// Chunks come latest first, so that most need not be read.
  Status visit(const source::MessageChunk& chunk) {
    const std::string& id = chunk.group().channel->recording;
    const std::optional<store::Rank>& last = last_ranks_[id];
    const TimeRange times = log_times_of(chunk);
    const bool may_have_late_stamps = last && !is_temporal(chunk) && times.max > end_;
    if (times.min >= start_ && !may_have_late_stamps) return {};
    RecordingState& recording = recordings_[id];
    TopicState& topic = recording.topics[chunk.topic()];
    const auto& channels = input_.channels_of(chunk);
    const auto is_open = [&](const OutputChannel* channel) {
      return may_count(*channel, times.max, topic);
    };
    if (std::ranges::none_of(channels, is_open)) return {};

    TR_ASSIGN(const auto messages, input_.load(chunk));
    TR_ASSIGN(Content content, decode(chunk));
    for (size_t i = 0; i < messages.all.size(); ++i) {
      const source::StoredMessage& message = messages.all[i];
      const bool has_late_stamp =
          may_have_late_stamps && last && message.row.log_time > end_ && message.row.id < last->id;
      if (message.row.log_time >= start_ && !has_late_stamp) continue;
      Candidate row{message.row.rank(), chunk.id(), static_cast<uint32_t>(i)};
      if (dropped_.contains(identity_of(message)) || !input_.wants(message)) continue;
      if (message.row.written) row.written = *message.row.written;
      if (chunk.group().role == mcap::Role::clears) {
        add_clear(message, std::move(row), recording);
      } else if (chunk.group().role == mcap::Role::static_rows) {
        row.rank.time = 0;
        topic.statics[message.row.key].add(std::move(row));
      } else {
        add_temporal(message, std::move(row), content, i, topic);
      }
    }
    return {};
  }

  Places finish() && {
    for (auto& [id, recording] : recordings_) {
      for (auto& [name, topic] : recording.topics) carry_topic(recording, name, topic);
    }
    return std::move(carried_);
  }

 private:
  /// Whether a row of the channel at `time` or before could still be carried.
  bool may_count(const OutputChannel& channel, Time time, TopicState& topic) const {
    if (!channel.wanted) return false;
    if (channel.spec.role != mcap::Role::temporal) return true;
    const Rule& rule = rules_.at(&channel);
    if (rule.is_video && !topic.video.is_settled_after(time)) return true;
    if (time < rule.oldest) return false;
    if (rule.is_keyed) return true;
    if (rule.latch == 0) return false;
    // Any row of ours may have a key that no later row has.
    const auto latched = topic.latched.find({&channel, 0});
    return !channel.adopted || latched == topic.latched.end() ||
           !latched->second.is_settled_after(time);
  }

  static Result<Content> decode(const source::MessageChunk& chunk) {
    Content content;
    const KnownType type = store::known_type(chunk.info().channel->schema_name);
    if (type == KnownType::other || chunk.group().role != mcap::Role::temporal) return content;
    TR_ASSIGN(const auto rows, chunk.load(store::Keep::yes));
    if (type == KnownType::video) {
      TR_ASSIGN(content.keyframes, store::read_keyframes(*chunk.info().channel, *rows));
    } else {
      TR_ASSIGN(content.changes, store::read_changes(*chunk.info().channel, *rows));
    }
    return content;
  }

  static void add_clear(const source::StoredMessage& message, Candidate row,
                        RecordingState& recording) {
    const std::optional<Clear> clear = message.as_clear();
    if (!clear) return;
    recording.clears.insert(std::make_shared<const Clear>(*clear));
    recording.clear_rows.emplace(clear->id, std::move(row));
  }

  void add_temporal(const source::StoredMessage& message, Candidate row, Content& content,
                    size_t index, TopicState& topic) const {
    const OutputChannel& channel = input_.channel_of(message);
    const Rule& rule = rules_.at(&channel);
    if (rule.is_video) {
      topic.oldest_video = std::max(topic.oldest_video, rule.oldest);
      const bool decoded = index < content.keyframes.size() && content.keyframes[index];
      topic.video.add(row,
                      channel.spec.carry.video ? message.row.key == mcap::keyframe_key : decoded);
    }
    if (row.rank.time < rule.oldest) return;
    const bool is_keyed = index < content.changes.size() && !content.changes[index].empty();
    const auto has_lifetime = [](const Change& change) { return change.lifetime > 0; };
    // Such last messages add nothing to the state that the keys give, and may be past their end.
    const bool keys_decide =
        is_keyed && (channel.adopted || std::ranges::any_of(content.changes[index], has_lifetime));
    if (is_keyed) topic.keyed.add(row, std::move(content.changes[index]));
    if (rule.latch == 0) return;
    row.only_displaces = keys_decide;
    topic.latched.try_emplace({&channel, message.row.key}, rule.latch)
        .first->second.add(std::move(row));
  }

  void carry_topic(const RecordingState& recording, const std::string& name, TopicState& topic) {
    const store::Clears::Floor floor =
        recording.clears.floor(name, log_time_timeline, saturating_subtract(start_, 1));
    // A clear goes in place of what it hides, so that this stays hidden in a merge of clips.
    const auto carry_unless_hidden = [&](const Candidate& row, bool is_static) {
      if (floor.all && row.rank.id < *floor.all) {
        carry(recording.clear_rows.at(*floor.all));
      } else if (!is_static && floor.temporal && row.rank < *floor.temporal) {
        carry(recording.clear_rows.at(floor.temporal->id));
      } else {
        carry(row);
        return true;
      }
      return false;
    };
    for (auto& [key, last] : topic.statics) {
      for (const Candidate& row : last.rows()) carry_unless_hidden(row, /*is_static=*/true);
    }
    for (auto& [key, last] : topic.latched) {
      for (const Candidate& row : last.rows()) {
        if (!row.only_displaces) carry_unless_hidden(row, /*is_static=*/false);
      }
    }
    for (const Candidate& row : topic.keyed.rows(start_)) {
      carry_unless_hidden(row, /*is_static=*/false);
    }
    // The last frame cannot be decoded without the others, hidden or not.
    const std::vector<Candidate> frames = topic.video.rows();
    if (frames.empty() || frames.back().rank.time < topic.oldest_video) return;
    if (!carry_unless_hidden(frames.back(), /*is_static=*/false)) return;
    for (const Candidate& frame : frames) carry(frame);
  }

  void carry(const Candidate& row) { carried_[row.chunk_id].push_back(row.row); }

  const Input& input_;
  Time start_;
  Time end_;
  LastRanks last_ranks_;
  const mcap::IdentitySet& dropped_;
  std::map<const OutputChannel*, Rule> rules_;
  std::map<std::string, RecordingState> recordings_;
  Places carried_;
};

}  // namespace

Result<Carried> find_carried(const Input& input, TimeRange clip, const mcap::IdentitySet& dropped,
                             const std::stop_token& stop) {
  std::vector<ChunkPtr> chunks = input.chunks();
  std::ranges::stable_sort(chunks, std::greater(),
                           [](const ChunkPtr& chunk) { return log_times_of(*chunk).max; });
  TR_ASSIGN(LastRanks last_ranks, find_last_ranks(input, chunks, clip.max));
  CarryFinder finder(input, clip, std::move(last_ranks), dropped);
  for (const ChunkPtr& chunk : chunks) {
    TR_TRY(check_running(stop));
    TR_TRY(finder.visit(*chunk));
  }
  const Places places = std::move(finder).finish();
  Carried carried;
  for (const ChunkPtr& chunk : chunks) {
    const auto rows = places.find(chunk->id());
    if (rows == places.end()) continue;
    TR_ASSIGN(const auto messages, input.load(*chunk));
    for (const uint32_t row : rows->second) {
      if (row >= messages.all.size()) return store::file_changed();
      carried.identities.insert(identity_of(messages.all[row]));
    }
    carried.chunk_ids.insert(chunk->id());
  }
  return carried;
}

}  // namespace tailrace::engine::merging
