#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "cache/effect.h"

namespace tailrace::cache {

struct Entry;

/// Finds the cached answers that an effect hits, in time that follows their number and not that of
/// all answers. Not thread-safe.
class Readers {
 public:
  /// The read must stay where it is until it is removed.
  void add(const Read& read, Entry& entry);
  void remove(const Read& read);

  /// Calls `visit` with each read that the effect hits, and its entry. Returns how many it looked
  /// at.
  size_t find(const Effect& effect, const std::function<void(const Read&, Entry&)>& visit) const;

 private:
  /// By their last time. Those of one class are about as long, which bounds how far past a range
  /// the ones that overlap it can end.
  using Spans = std::map<std::pair<Time, const Read*>, Entry*>;
  using Classes = std::map<int, Spans>;  ///< By the bits of their lengths.
  using Timelines = std::map<std::string, Classes, std::less<>>;
  using FieldMap = std::map<std::string, Timelines, std::less<>>;
  using Topics = std::map<std::string, FieldMap, std::less<>>;

  class Search;

  std::map<StoreId, Topics> stores_;
};

}  // namespace tailrace::cache
