#include "cache/readers.h"

#include <bit>

#include "base/topic_path.h"

namespace tailrace::cache {
namespace {

using Target = Effect::Target;

constexpr int class_of_empty = -1;

int class_of(TimeRange times) {
  return times.empty() ? class_of_empty
                       : std::bit_width(static_cast<uint64_t>(times.max) - times.min);
}

/// Calls `edit` with the value of a key that is there, and erases it if that leaves it empty.
void edit_and_prune(auto& map, const auto& key, const auto& edit) {
  const auto found = map.find(key);
  edit(found->second);
  if (found->second.empty()) map.erase(found);
}

}  // namespace

void Readers::add(const Read& read, Entry& entry) {
  stores_[read.store][read.topic][read.field][read.timeline][class_of(read.times)].emplace(
      std::pair(read.times.max, &read), &entry);
}

void Readers::remove(const Read& read) {
  edit_and_prune(stores_, read.store, [&](Topics& topics) {
    edit_and_prune(topics, read.topic, [&](FieldMap& fields) {
      edit_and_prune(fields, read.field, [&](Timelines& timelines) {
        edit_and_prune(timelines, read.timeline, [&](Classes& classes) {
          edit_and_prune(classes, class_of(read.times),
                         [&](Spans& spans) { spans.erase({read.times.max, &read}); });
        });
      });
    });
  });
}

class Readers::Search {
 public:
  Search(const Effect& effect, const std::function<void(const Read&, Entry&)>& visit)
      : effect_(effect), visit_(visit) {}

  size_t run(const Topics& topics) && {
    if (effect_.target != Target::store && !effect_.recursive) {
      with(topics, effect_.topic, [this](const FieldMap& fields) { search(fields); });
      return examined_;
    }
    const std::string_view root = subtree_root(effect_.topic);
    for (auto topic = topics.lower_bound(root);
         topic != topics.end() && topic->first.starts_with(root); ++topic) {
      search(topic->second);
    }
    return examined_;
  }

 private:
  static void with(const auto& map, std::string_view key, const auto& use) {
    if (const auto found = map.find(key); found != map.end()) use(found->second);
  }

  bool is_about_rows() const {
    return effect_.target != Target::schema && effect_.target != Target::catalog &&
           effect_.target != Target::input;
  }

  void search(const FieldMap& fields) {
    const auto in_field = [this](const Timelines& timelines) { search(timelines); };
    if (is_about_rows() && !effect_.fields) {
      for (const auto& [field, timelines] : fields) search(timelines);
      return;
    }
    with(fields, "", in_field);
    if (!effect_.fields) return;
    for (const std::string& field : *effect_.fields) with(fields, field, in_field);
  }

  void search(const Timelines& timelines) {
    if (is_about_rows() && effect_.target != Target::rows_in_time) {
      for (const auto& [timeline, classes] : timelines) search(classes);
    } else {
      with(timelines, effect_.timeline, [this](const Classes& classes) { search(classes); });
    }
  }

  /// A chunk's bounds on a timeline such as header_stamp are all of time, until its rows are read.
  TimeRange narrowest_times() const {
    const store::ChunkPtr chunk = effect_.chunk.lock();
    if (effect_.times != TimeRange::all() || !chunk || !chunk->is_at_hand()) return effect_.times;
    const auto order = chunk->order(effect_.timeline);
    return order.ok() ? (*order)->bounds() : effect_.times;
  }

  void search(const Classes& classes) {
    const TimeRange times = narrowest_times();
    for (const auto& [bits, spans] : classes) {
      TimeRange ends = TimeRange::all();
      if (effect_.target == Target::rows_in_time) {
        if (bits == class_of_empty || times.empty()) continue;
        ends.min = times.min;
        if (bits < 63) ends.max = saturating_subtract(times.max, -(Time{1} << bits));
      }
      for (auto span = spans.lower_bound({ends.min, nullptr});
           span != spans.end() && span->first.first <= ends.max; ++span) {
        ++examined_;
        if (effect_.hits(*span->first.second)) visit_(*span->first.second, *span->second);
      }
    }
  }

  const Effect& effect_;
  const std::function<void(const Read&, Entry&)>& visit_;
  size_t examined_ = 0;
};

size_t Readers::find(const Effect& effect,
                     const std::function<void(const Read&, Entry&)>& visit) const {
  const auto topics = stores_.find(effect.store);
  return topics == stores_.end() ? 0 : Search(effect, visit).run(topics->second);
}

}  // namespace tailrace::cache
