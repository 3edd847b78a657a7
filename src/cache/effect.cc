#include "cache/effect.h"

#include <array>
#include <set>

#include "base/topic_path.h"
#include "store/handles.h"

namespace tailrace::cache {
namespace {

using Target = Effect::Target;

Cause cause_of(Reason reason) {
  switch (reason) {
    case Reason::overwritten: return Cause::overwritten;
    case Reason::hidden: return Cause::hidden;
    case Reason::collected: return Cause::collected;
    case Reason::dropped: return Cause::dropped;
    case Reason::closed: return Cause::closed;
    default: return Cause::new_rows;
  }
}

/// Reading a file here would hold up the change, so such a chunk is taken at its bounds.
bool may_have_rows_in(const std::weak_ptr<const store::Chunk>& weak, const Read& read) {
  const store::ChunkPtr chunk = weak.lock();
  if (!chunk || !chunk->is_at_hand()) return true;
  const TimeRange bounds = chunk->bounds(read.timeline);
  if (bounds != TimeRange::all() && read.times.contains(bounds)) return true;
  const auto order = chunk->order(read.timeline);
  return !order.ok() || !(*order)->within(read.times).empty();
}

class EffectFinder {
 public:
  EffectFinder(const store::Snapshot& before, const store::Snapshot& after)
      : before_(before), after_(after) {}

  void add(const Event& event) {
    if (!event.changes_content()) return;
    const Cause cause = cause_of(event.reason);
    if (event.chunk) {
      // Whatever overwrote or hid it has the same effect.
      if (cause != Cause::overwritten && cause != Cause::hidden)
        add_chunk(detail::Handles::unwrap(event.chunk), cause);
    } else if (event.clear) {
      add_clear(*event.clear, event.kind == EventKind::clear_added ? Cause::cleared : cause);
    } else {
      const Cause of_schema = cause == Cause::new_rows ? Cause::schema : cause;
      effects_.push_back({Target::catalog, of_schema});
      if (event.channel)
        effects_.push_back({Target::schema, of_schema, after_.store_id, event.channel->topic});
      // With the topic go its gaps, which no chunk need have covered.
      if (event.kind == EventKind::channel_removed)
        effects_.push_back({Target::rows, cause, after_.store_id, event.channel->topic});
    }
  }

  std::vector<Effect> finish() && {
    for (const auto& [topic, cause] : touched_) add_changed_gaps(topic, cause);
    return std::move(effects_);
  }

 private:
  void add_chunk(const store::ChunkPtr& chunk, Cause cause) {
    Effect effect{Target::rows,   cause, after_.store_id,
                  chunk->topic(), false, chunk->info().written};
    if (chunk->is_static()) {
      effects_.push_back(std::move(effect));
      return;
    }
    touched_.emplace(chunk->topic(), cause);
    effect.target = Target::rows_in_time;
    effect.chunk = chunk;
    store::for_each_timeline(*chunk, [&](const std::string& timeline, TimelineKind /*kind*/) {
      effect.timeline = timeline;
      effect.times = chunk->bounds(timeline);
      effects_.push_back(effect);
    });
  }

  void add_clear(const Clear& clear, Cause cause) {
    Effect effect{Target::latest_rows, cause, after_.store_id, clear.topic, clear.recursive};
    if (clear.times.empty() && cause == Cause::cleared) effects_.push_back(effect);
    effect.target = Target::rows_in_time;
    for (const auto& [timeline, time] : clear.times) {
      effect.timeline = timeline;
      effect.times = {time, time};
      if (cause == Cause::collected) {
        if (!thinned_.emplace(clear.topic, clear.recursive, timeline).second) continue;
        std::vector<store::Gap> gaps;
        after_.clears->find_gaps(clear.recursive ? subtree_root(clear.topic) : clear.topic,
                                 timeline, gaps);
        for (const store::Gap& gap : gaps) effect.times.include(gap.times);
      }
      effects_.push_back(effect);
    }
  }

  /// A query that meets a gap says so, whether or not it read a row that has now gone.
  void add_changed_gaps(const std::string& topic, Cause cause) {
    for (const auto& [name, timeline] : after_.topic(topic).timelines) {
      const store::Gap& old = before_.topic(topic).on(name).gap;
      if (old == timeline.gap) continue;
      Effect& effect = effects_.emplace_back(Target::rows_in_time,
                                             cause == Cause::dropped ? cause : Cause::collected,
                                             after_.store_id, topic);
      effect.timeline = name;
      effect.times = old.times;
      effect.times.include(timeline.gap.times);
    }
  }

  const store::Snapshot& before_;
  const store::Snapshot& after_;
  std::vector<Effect> effects_;
  std::map<std::string, Cause> touched_;  ///< The topics whose temporal rows changed.
  std::set<std::tuple<std::string, bool, std::string>> thinned_;
};

}  // namespace

std::string_view name_of(Cause cause) {
  constexpr std::array names = {"new_rows", "overwritten", "hidden", "cleared", "collected",
                                "dropped",  "schema",      "input",  "closed",  "space"};
  return names.at(static_cast<size_t>(cause));
}

bool Effect::hits(const Read& read) const {
  if (read.store != store) return false;
  if (target == Target::store) return true;
  if (recursive ? !is_in_subtree(read.topic, topic) : read.topic != topic) return false;
  if (target == Target::schema) return read.kind == Read::Kind::schema;
  if (target == Target::catalog) return read.kind == Read::Kind::catalog;
  if (target == Target::input) return read.kind == Read::Kind::input;
  if (target == Target::latest_rows) return read.kind == Read::Kind::latest;
  if (!read.is_of_rows() ||
      (fields && !read.field.empty() && !store::has_field(*fields, read.field))) {
    return false;
  }
  return target == Target::rows ||
         (read.timeline == timeline && read.times.overlaps(times) && may_have_rows_in(chunk, read));
}

Cause Effect::cause_for(const Read& read) const {
  const bool is_new_static_row = target == Target::rows && cause == Cause::new_rows;
  if (!is_new_static_row) return cause;
  return read.times.empty() ? Cause::overwritten : Cause::hidden;
}

std::vector<Effect> effects_of(const EventBatch& batch, const store::Snapshot& before,
                               const store::Snapshot& after) {
  if (batch.events.back().kind == EventKind::recording_removed) {
    return {{Target::store, Cause::closed, after.store_id}, {Target::catalog, Cause::closed}};
  }
  EffectFinder finder(before, after);
  for (const Event& event : batch.events) finder.add(event);
  return std::move(finder).finish();
}

}  // namespace tailrace::cache
