#include "twin.h"

#include <algorithm>

#include "base/text.h"

namespace tailrace::test {
namespace {

bool covers(const Clear& clear, const std::string& topic) {
  return topic == clear.topic ||
         (clear.recursive && (clear.topic == "/" || topic.starts_with(clear.topic + "/")));
}

std::string name_of_key(uint64_t key) { return key == 0 ? "" : to_hex(key); }

void apply(Twin::State& state, const Marker& marker, Time time, bool has_expired) {
  const std::string key = concat(marker.ns, '/', marker.id);
  if (marker.action == Marker::remove_all) {
    std::erase_if(state, [&](const auto& entry) {
      return marker.ns.empty() || entry.first.starts_with(marker.ns + "/");
    });
  } else if (marker.action == Marker::remove || has_expired) {
    state.erase(key);
  } else {
    state[key] = {time, {{"a", marker.value}}};
  }
}

}  // namespace

const Twin::Row* Twin::static_writer(const std::string& topic, const std::string& field) const {
  const Row* best = nullptr;
  for (const Row& row : rows) {
    if (row.is_static && row.topic == topic && row.writes(field) && (!best || row.id > best->id))
      best = &row;
  }
  return best;
}

bool Twin::is_superseded(const Row& row) const {
  const auto is_written_above = [&](const std::string& field) {
    return std::ranges::any_of(rows, [&](const Row& other) {
      return other.is_static && other.topic == row.topic && other.writes(field) &&
             (!row.is_static || (other.key == row.key && other.id > row.id));
    });
  };
  // Only a whole row writes a field that no row names.
  if (!row.is_partial) return is_written_above("any other");
  return std::ranges::all_of(row.values,
                             [&](const auto& value) { return is_written_above(value.first); });
}

bool Twin::is_cleared(const Row& row, const std::string& timeline, Time at) const {
  return std::ranges::any_of(clears, [&](const Clear& clear) {
    if (!covers(clear, row.topic)) return false;
    if (clear.times.empty()) return row.id < clear.id;
    if (row.is_static || !clear.times.contains(timeline)) return false;
    const store::Rank rank{clear.times.at(timeline), clear.id};
    return rank.time <= at && store::Rank{row.time(timeline).value_or(0), row.id} < rank;
  });
}

std::vector<const Twin::Row*> Twin::history(const Place& place, Time at) const {
  std::vector<const Row*> found;
  for (const Row& row : rows) {
    if (row.topic != place.topic) continue;
    const auto time = row.time(place.timeline);
    if (time && *time <= at && !is_cleared(row, place.timeline, at)) found.push_back(&row);
  }
  std::ranges::sort(found, {},
                    [&](const Row* row) { return std::pair(row->time(place.timeline), row->id); });
  return found;
}

Values Twin::latest(const Place& place, Time at) const {
  const std::vector<const Row*> past = history(place, at);
  Values values;
  for (const std::string field : {"a", "b", "c"}) {
    const Row* best = static_writer(place.topic, field);
    if (best && is_cleared(*best, place.timeline, at)) continue;
    for (auto row = past.rbegin(); best == nullptr && row != past.rend(); ++row) {
      if ((*row)->writes(field)) best = *row;
    }
    if (best && best->values.contains(field)) values[field] = best->values.at(field);
  }
  return values;
}

Twin::State Twin::state(const Place& place, Time at) const {
  State state;
  for (const Row* row : history(place, at)) {
    const Time time = row->time(place.timeline).value_or(0);
    for (const Marker& marker : row->markers) {
      apply(state, marker, time,
            place.timeline != "frame" && marker.lifetime > 0 && at - time > marker.lifetime);
    }
    if (!row->markers.empty() || is_superseded(*row)) continue;
    Values shown = row->values;
    std::erase_if(shown,
                  [&](const auto& value) { return static_writer(place.topic, value.first); });
    state[name_of_key(row->key)] = {time, shown};
  }
  std::map<RowId, const Row*> statics;
  for (const Row& row : rows) {
    if (row.is_static && row.topic == place.topic && !is_cleared(row, place.timeline, at))
      statics[row.id] = &row;
  }
  for (const auto& [id, row] : statics) state[name_of_key(row->key)] = {std::nullopt, row->values};
  return state;
}

Samples Twin::between(const Place& place, const std::string& field, TimeRange times) const {
  Samples samples;
  if (static_writer(place.topic, field)) return samples;
  for (const Row& row : rows) {
    if (row.topic != place.topic || row.is_collected || !row.values.contains(field)) continue;
    if (const auto time = row.time(place.timeline); time && times.contains(*time))
      samples.emplace(*time, row.values.at(field));
  }
  return samples;
}

std::vector<Time> Twin::lost_times(const Place& place) const {
  std::vector<Time> times;
  for (const Row& row : rows) {
    if (!row.is_collected || row.topic != place.topic) continue;
    if (const auto time = row.time(place.timeline)) times.push_back(*time);
  }
  for (const Wipe& clear : clears) {
    if (clear.is_collected && covers(clear, place.topic) && clear.times.contains(place.timeline)) {
      times.push_back(clear.times.at(place.timeline));
    }
  }
  return times;
}

std::string Twin::spell(const std::string& topic) const {
  std::string text;
  for (const Row& row : rows) {
    if (row.topic != topic) continue;
    append(text, row.is_static ? "\nstatic" : "\nrow", row.is_partial ? " partial" : "",
           row.is_collected ? " collected" : "", " order ", row.id.order, " time ", row.log_time,
           " frame ", row.frame.value_or(min_time), " key ", row.key);
    for (const auto& [field, value] : row.values) append(text, ' ', field, '=', value);
  }
  for (const Wipe& clear : clears) {
    if (!covers(clear, topic)) continue;
    append(text, "\nclear", clear.is_collected ? " collected" : "", " order ", clear.id.order);
    for (const auto& [timeline, time] : clear.times) append(text, ' ', timeline, ' ', time);
  }
  return text;
}

TimeRange Twin::lost(const Place& place) const {
  TimeRange span;
  for (const Time time : lost_times(place)) span.include(time);
  return span;
}

bool Twin::lost_any(const Place& place, TimeRange times) const {
  return std::ranges::any_of(lost_times(place), [&](Time time) { return times.contains(time); });
}

}  // namespace tailrace::test
