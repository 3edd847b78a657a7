#pragma once

#include <map>
#include <optional>
#include <vector>

#include "native/errors.h"
#include "tailrace/statistics.h"
#include "tailrace/subscribers.h"

// The engine's answers as Python's plain values. A struct becomes a tuple, in the order of the
// fields of the dataclass that the package makes of it.

namespace tailrace::python {

inline nb::object plain(std::string_view text) { return to_python(text); }
nb::object plain(std::integral auto number) { return nb::cast(number); }
nb::object plain(TimelineKind kind);
nb::object plain(const TimelineBounds& bounds);
nb::object plain(const RecordingInfo& recording);
nb::object plain(const std::shared_ptr<const ChannelFormat>& channel);
nb::object plain(const std::shared_ptr<const Clear>& clear);
nb::object plain(const TopicSummary& topic);
nb::object plain(const RecordingSummary& recording);
nb::object plain(const Histogram& histogram);
nb::object plain(const CollectedSpan& span);
nb::object plain(const SubscriberStatistics& subscriber);
nb::object plain(const CacheStatistics& cache);
nb::object plain(const Statistics& statistics);

// Data travels in the capsules of Arrow's C data interface, with no copy.

/// Its stream, its collected spans and its clears.
nb::object plain(const Table& table);
/// Its schema and its array.
nb::object plain(const Value& value);
nb::object plain(const LatestRow& row);
nb::object plain(const KeyedValue& keyed);

template <typename T>
nb::object plain(const std::optional<T>& maybe) {
  return maybe ? plain(*maybe) : nb::none();
}

template <typename T>
nb::object plain(const std::vector<T>& items) {
  nb::list list;
  for (const T& item : items) list.append(plain(item));
  return list;
}

template <typename T, typename Less>
nb::object plain(const std::map<std::string, T, Less>& items) {
  nb::dict dict;
  for (const auto& [key, item] : items) dict[to_python(key)] = plain(item);
  return dict;
}

}  // namespace tailrace::python
