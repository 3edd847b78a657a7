#include "store/collection.h"

#include <algorithm>
#include <map>
#include <set>

#include "store/subset.h"
#include "store/survivors.h"

namespace tailrace::store {
namespace {

/// How many deleted or expired keys of a topic are remembered.
constexpr size_t remembered_deletions = 1024;

/// Rows of each chunk, by its id.
using Places = std::map<uint64_t, std::set<uint32_t>>;

/// What a chunk's rows do to their topic's state, beyond writing fields.
struct Meaning {
  std::vector<std::vector<Change>> changes;  ///< Empty if no row has a key.
  std::vector<bool> keyframes;               ///< Empty unless it is a video.

  static Result<Meaning> of(const Channel& channel, const Rows& rows) {
    Meaning meaning;
    if (is_video(channel)) {
      TR_ASSIGN(meaning.keyframes, read_keyframes(channel, rows));
    } else if (is_keyed(known_type(channel.schema_name)) ||
               std::ranges::any_of(rows.rows(), &Row::key)) {
      TR_ASSIGN(meaning.changes, read_changes(channel, rows));
    }
    return meaning;
  }
};

/// Finds the rows that still count on one timeline, among those that it is shown.
class Sieve {
 public:
  Sieve(TimelineKind kind, std::optional<RowId> lowest_id) : kind_(kind), lowest_id_(lowest_id) {}

  void add(const Chunk& chunk, const Rows& rows, const TimeOrder& order, const Meaning& meaning) {
    const Channel& channel = *chunk.info().channel;
    // A type's own keys can end, so its last rows count only if the channel latches them.
    const uint32_t latch =
        std::max<uint32_t>(channel.latch, is_keyed(known_type(channel.schema_name)) ? 0 : 1);
    const bool is_plain = meaning.changes.empty() && meaning.keyframes.empty();
    uint32_t whole_rows = 0;
    for (size_t place = order.times().size(); place-- > 0;) {
      Candidate row{order.rank(place), chunk.id(), order.row(place)};
      last_time_ = std::max(last_time_, row.rank.time);
      if (row.rank.id < lowest_id_) continue;
      if (const FieldNames* written = order.written(place)) row.written = *written;
      last_.add(row);
      if (latch > 0 && meaning.keyframes.empty()) {
        latched_.try_emplace({&channel, rows.rows()[row.row].key}, latch).first->second.add(row);
      }
      if (!meaning.keyframes.empty()) video_.add(row, meaning.keyframes[row.row]);
      keyed_.add(row, meaning.changes.empty() ? std::vector<Change>(1) : meaning.changes[row.row]);
      // Most chunks need only their last row looked at.
      if (is_plain && !row.written && ++whole_rows >= latch) break;
    }
  }

  /// Adds them to `spared`, and tells the gap how far they can be relied on.
  void finish(Places& spared, Gap& gap) {
    const KeyedRows::Kept keyed = keyed_.rows_for_later(
        kind_ == TimelineKind::sequence ? min_time : last_time_, remembered_deletions);
    const auto spare = [&](const std::vector<Candidate>& rows) {
      for (const Candidate& row : rows) spared[row.chunk_id].insert(row.row);
    };
    spare(last_.rows());
    spare(keyed.rows);
    spare(video_.rows());
    for (auto& [key, last] : latched_) spare(last.rows());
    gap.bridge_from(last_time_);
    gap.deletions_until = keyed.deletions_until;
  }

 private:
  const TimelineKind kind_;
  const std::optional<RowId> lowest_id_;  ///< Of the rows that no static clear hides.
  Time last_time_ = min_time;
  LastRows last_;
  std::map<std::pair<const Channel*, uint64_t>, LastRows> latched_;
  KeyedRows keyed_;
  LastFrames video_;
};

/// Of one topic.
class Collection {
 public:
  Collection(Editor& editor, std::string topic) : editor_(editor), topic_(std::move(topic)) {
    const Snapshot& content = editor.content();
    for (const auto& [name, timeline] : content.topic(topic_).timelines) {
      sieves_.try_emplace(name, timeline.kind, content.clears->floor(topic_, name, min_time).all);
    }
  }

  void add(const ChunkPtr& victim, Spare spare) {
    victims_.push_back(victim);
    may_spare_ = may_spare_ && spare == Spare::state && sift(*victim).ok();
  }

  void finish() {
    if (!may_spare_ || !spare_state().ok()) spare_nothing();
  }

 private:
  struct Split {
    Replacement replacement;  ///< The last of those after it holds the rows that are kept.
    std::vector<Portion> kept;
  };

  /// Changes nothing if it fails.
  Status spare_state() {
    Places spared;
    for (auto& [name, sieve] : sieves_) sieve.finish(spared, gaps_[name]);

    std::map<ChannelPtr, Split> splits;
    std::vector<ChunkPtr> lost;
    for (const ChunkPtr& chunk : victims_) {
      const auto found = spared.find(chunk->id());
      if (found == spared.end()) {
        for (const auto& [name, loss] : losses_[chunk->id()]) gaps_[name].include(loss);
        lost.push_back(chunk);
        continue;
      }
      const std::vector<uint32_t> kept(found->second.begin(), found->second.end());
      Split& split = splits[chunk->info().channel];
      split.replacement.before.push_back(chunk);
      split.kept.push_back({chunk, kept});
      TR_ASSIGN(const ChunkPtr rest, lose_all_but(chunk, kept));
      if (!rest) continue;
      split.replacement.after.push_back(rest);
      lost.push_back(rest);
    }
    for (auto& [channel, split] : splits) {
      TR_ASSIGN(split.replacement.after.emplace_back(), channel->pack(split.kept, Remnant::yes));
    }

    for (const auto& [channel, split] : splits) editor_.replace(split.replacement);
    for (const ChunkPtr& chunk : lost) editor_.remove(chunk, Reason::collected);
    for (const auto& [name, news] : gaps_) {
      if (news.times.empty()) continue;
      const bool is_undercut =
          news.deletions_until && has_other_rows_until(name, *news.deletions_until, splits);
      Gap& gap = editor_.gap(topic_, name);
      gap.include(news);
      if (is_undercut) gap.bridged_from.reset();
    }
    return {};
  }

  void spare_nothing() {
    constexpr RowId any_id{max_time, UINT64_MAX, UINT64_MAX};
    for (const ChunkPtr& chunk : victims_) {
      const Result<std::shared_ptr<const Rows>> rows = chunk->load(Keep::no);
      for (const auto& [name, sieve] : sieves_) {
        const auto order = rows.ok() ? TimeOrder::of(**rows, name) : rows.status();
        const Gap loss = order.ok() ? loss_of(**rows, *order) : Gap{chunk->bounds(name), any_id};
        if (loss.times.empty()) continue;
        Gap& gap = editor_.gap(topic_, name);
        gap.include(loss);
        gap.bridged_from.reset();
      }
      editor_.remove(chunk, Reason::collected);
    }
  }

  static Gap loss_of(const Rows& rows, const TimeOrder& order) {
    const std::span<const Time> times = order.times();
    if (times.empty()) return {};
    const std::span<const Row> all = rows.rows();
    const RowId* newest = &all[order.row(0)].id;
    for (size_t place = 1; place < times.size(); ++place) {
      if (const RowId& id = all[order.row(place)].id; *newest < id) newest = &id;
    }
    return {order.bounds(), *newest};
  }

  Status sift(const Chunk& chunk) {
    // The next chunks are those of the block's other topics.
    TR_ASSIGN(const auto rows, chunk.load(chunk.is_live() ? Keep::no : Keep::yes));
    TR_ASSIGN(const Meaning meaning, Meaning::of(*chunk.info().channel, *rows));
    for (auto& [name, sieve] : sieves_) {
      if (chunk.bounds(name).empty()) continue;
      TR_ASSIGN(const TimeOrder order, TimeOrder::of(*rows, name));
      sieve.add(chunk, *rows, order, meaning);
      losses_[chunk.id()][name] = loss_of(*rows, order);
    }
    return {};
  }

  /// A chunk of the other rows, or null if there are none.
  Result<ChunkPtr> lose_all_but(const ChunkPtr& chunk, const std::vector<uint32_t>& kept) {
    const std::vector<uint32_t> others = complement(kept, chunk->info().row_count);
    if (others.empty()) return nullptr;
    TR_ASSIGN(ChunkPtr rest, make_subset(chunk, others));
    TR_ASSIGN(const auto rows, rest->load(Keep::no));
    for (const auto& [name, whole_loss] : losses_[chunk->id()]) {
      TR_ASSIGN(const TimeOrder order, TimeOrder::of(*rows, name));
      gaps_[name].include(loss_of(*rows, order));
    }
    return rest;
  }

  /// Whether a chunk that was not sifted may have a row at or before `time`.
  bool has_other_rows_until(const std::string& timeline, Time time,
                            const std::map<ChannelPtr, Split>& splits) const {
    const auto is_remnant = [&](const ChunkPtr& chunk) {
      const auto split = splits.find(chunk->info().channel);
      return split != splits.end() && split->second.replacement.after.back() == chunk;
    };
    return !std::ranges::all_of(
        editor_.content().topic(topic_).on(timeline).chunks.overlapping({min_time, time}),
        is_remnant);
  }

  Editor& editor_;
  const std::string topic_;
  std::vector<ChunkPtr> victims_;
  bool may_spare_ = true;
  std::map<std::string, Sieve> sieves_;  ///< By timeline, as are the gaps.
  std::map<std::string, Gap> gaps_;      ///< That this collection alone leaves.
  /// By chunk and timeline: the gap that it leaves if none of it is spared.
  std::map<uint64_t, std::map<std::string, Gap>> losses_;
};

}  // namespace

void collect(Editor& editor, std::span<const ChunkPtr> victims, Spare spare) {
  std::vector<ChunkPtr> in_order(victims.begin(), victims.end());
  std::ranges::sort(in_order, {}, &Chunk::arrival);
  std::map<std::string, Collection> topics;
  for (const ChunkPtr& chunk : in_order) {
    topics.try_emplace(chunk->topic(), editor, chunk->topic()).first->second.add(chunk, spare);
  }
  for (auto& [name, collection] : topics) collection.finish();
}

void collect_file(Editor& editor, const void* file) {
  std::vector<ChunkPtr> victims;
  for (const std::string& name : editor.content().topic_names()) {
    const auto is_elsewhere = [&](const ChunkPtr& chunk) { return chunk->file() != file; };
    std::vector<ChunkPtr> statics = editor.content().topic(name).statics.chunks();
    std::erase_if(statics, is_elsewhere);
    for (const ChunkPtr& chunk : statics) {
      const Portion whole{chunk};
      // One that cannot be read stays, and fails whoever asks for it.
      if (const Result<ChunkPtr> copy = chunk->info().channel->pack({&whole, 1}, Remnant::no);
          copy.ok()) {
        editor.replace({{chunk}, {*copy}});
      }
    }
    const std::vector<ChunkPtr> chunks = editor.content().topic(name).chunks();
    if (std::ranges::all_of(chunks, is_elsewhere)) continue;
    // With what earlier files left, which would otherwise pile up.
    std::ranges::copy_if(chunks, std::back_inserter(victims), [&](const ChunkPtr& chunk) {
      return !is_elsewhere(chunk) || chunk->info().is_remnant;
    });
  }
  collect(editor, victims);
}

}  // namespace tailrace::store
