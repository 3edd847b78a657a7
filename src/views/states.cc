#include "views/states.h"

#include <algorithm>
#include <unordered_map>

#include "views/state_bucket.h"

namespace tailrace::views {
namespace {

using Visit = StateBucket::Visit;
using Buckets = Pyramid<StateBucket>;

/// Turns buckets, by ascending time, into bands.
class BandWriter {
 public:
  /// A bucket with more than `most_states` counts as crowded.
  BandWriter(int level, size_t most_states) : level_(level), most_states_(most_states) {}

  void add(const StateBucket& bucket) {
    std::vector<const Visit*> visits;
    visits.reserve(bucket.visits.size());
    for (const Visit& visit : bucket.visits) visits.push_back(&visit);
    std::ranges::sort(visits, {}, [](const Visit* visit) {
      return std::tuple(visit->times.min, visit->times.max, visit->state);
    });
    const auto interleave = [](const Visit* a, const Visit* b) {
      return a->times.max >= b->times.min;
    };

    if (bucket.is_crowded || visits.size() > most_states_) {
      begin_mixed({.start = bucket.first, .is_crowded = true});
    } else if (std::ranges::adjacent_find(visits, interleave) != visits.end()) {
      // Rows that repeat the state in force change nothing.
      const bool repeats = in_force_ == visits[0]->state;
      begin_mixed(band_of(visits[repeats ? 1 : 0]->times.min, visits));
    } else if (visits.empty()) {
      begin({bucket.first});
    } else {
      for (const Visit* visit : visits) begin(band_of(visit->times.min, {&visit, 1}));
    }
    add_end_of(bucket, bucket.times().max);
  }

  /// Starts the band of the state that the bucket leaves in force.
  void add_end_of(const StateBucket& bucket, Time time) {
    const Visit* visit = bucket.visit_of(bucket.last_state);
    begin(visit ? band_of(time, {&visit, 1}) : Band{time});
    in_force_ = bucket.last_state;
  }

  /// Without the bands that `times` does not meet, and the labels that only those have.
  States finish(TimeRange times) && {
    bands_.erase(std::ranges::upper_bound(bands_, times.max, {}, &Band::start), bands_.end());
    auto first = std::ranges::lower_bound(bands_, times.min, {}, &Band::start);
    if (first != bands_.begin() && (first == bands_.end() || first->start > times.min)) --first;
    bands_.erase(bands_.begin(), first);

    States states;
    std::unordered_map<uint32_t, uint32_t> kept;
    for (Band& band : bands_) {
      for (uint32_t& state : band.states) {
        const auto [place, is_new] = kept.try_emplace(state, states.labels.size());
        if (is_new) states.labels.emplace_back(labels_[state]);
        state = place->second;
      }
      std::ranges::sort(band.states);
    }
    states.bands = std::move(bands_);
    return states;
  }

 private:
  Band band_of(Time start, std::span<const Visit* const> visits) {
    Band band{start};
    for (const Visit* visit : visits) {
      const auto [known, is_new] = indexes_.try_emplace(visit->state, labels_.size());
      if (is_new) labels_.push_back(visit->label);
      band.states.push_back(known->second);
    }
    std::ranges::sort(band.states);
    return band;
  }

  void begin(Band band) {
    const Band none;
    const Band& current = bands_.empty() ? none : bands_.back();
    if (current.states != band.states || current.is_crowded != band.is_crowded) {
      bands_.push_back(std::move(band));
    }
  }

  /// A stretch of mixed buckets is one band, and not a sliver of each one's last state in between.
  void begin_mixed(Band band) {
    const int64_t bucket = band.start >> level_;
    if (last_mixed_ && *last_mixed_ == bucket - 1) bands_.pop_back();
    last_mixed_ = bucket;
    begin(std::move(band));
  }

  const int level_;
  const size_t most_states_;
  std::vector<Band> bands_;
  std::vector<std::string_view> labels_;  ///< They look into the buckets.
  std::unordered_map<StateBucket::StateId, uint32_t> indexes_;
  std::optional<StateBucket::StateId> in_force_;
  std::optional<int64_t> last_mixed_;
};

States write_bands(const Buckets::Window& window, TimeRange times, int level, size_t most_states) {
  BandWriter writer(level, most_states);
  if (window.before) writer.add_end_of(*window.before, window.before->times().max);
  for (const StateBucket& bucket : window.buckets) {
    window.is_static ? writer.add_end_of(bucket, times.min) : writer.add(bucket);
  }
  States states = std::move(writer).finish(times);
  states.collected = window.collected;
  states.is_static = window.is_static;
  return states;
}

}  // namespace

Result<States> states(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query) {
  TR_ASSIGN(const int level, level_for(query));
  TR_ASSIGN(const Buckets::Window window,
            Buckets(scope, store, query, level).window(Buckets::Sides::before));
  States all = write_bands(window, query.times, level, max_states_in_band);
  // Such as the lines of a log, which nobody could read at more than one a pixel.
  const bool has_too_many_labels = all.labels.size() > query.buckets + max_states_in_band;
  return has_too_many_labels ? write_bands(window, query.times, level, 1) : std::move(all);
}

}  // namespace tailrace::views
