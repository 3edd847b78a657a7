#include "cache/read.h"

#include <algorithm>
#include <tuple>

namespace tailrace::cache {
namespace {

auto subject_of(const Read& read) {
  return std::tie(read.kind, read.store, read.topic, read.field, read.timeline);
}

}  // namespace

void simplify(std::vector<Read>& reads) {
  // An empty range starts last, and so joins whatever comes before it.
  std::ranges::sort(reads, {}, [](const Read& read) {
    return std::tuple_cat(subject_of(read), std::tie(read.times.min));
  });
  std::vector<Read> joined;
  for (Read& read : reads) {
    if (!joined.empty() && subject_of(joined.back()) == subject_of(read) &&
        (read.times.empty() || saturating_subtract(read.times.min, 1) <= joined.back().times.max)) {
      joined.back().times.include(read.times);
    } else {
      joined.push_back(std::move(read));
    }
  }
  joined.shrink_to_fit();
  reads = std::move(joined);
}

}  // namespace tailrace::cache
