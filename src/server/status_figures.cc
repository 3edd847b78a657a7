#include "server/status_figures.h"

#include "base/text.h"

namespace tailrace::server {
namespace {

std::string_view kind_name(Problem::Kind kind) {
  switch (kind) {
    case Problem::Kind::unfinished: return "unfinished";
    case Problem::Kind::changed: return "changed";
    case Problem::Kind::interrupted: return "interrupted";
    case Problem::Kind::dropped: return "dropped";
    case Problem::Kind::undecodable: return "undecodable";
    case Problem::Kind::bad_messages: return "bad_messages";
    case Problem::Kind::damaged_bytes: return "damaged_bytes";
  }
  return "other";
}

}  // namespace

std::map<std::string_view, uint64_t> count_by_kind(const std::vector<Problem>& problems) {
  using enum Problem::Kind;
  std::map<std::string_view, uint64_t> counts;
  for (const auto kind :
       {unfinished, changed, interrupted, dropped, undecodable, bad_messages, damaged_bytes}) {
    counts[kind_name(kind)] = 0;
  }
  for (const Problem& problem : problems) counts[kind_name(problem.kind)] += problem.count;
  return counts;
}

std::map<std::string, uint64_t> count_by_status(const Traffic& traffic) {
  std::map<std::string, uint64_t> counts;
  for (size_t status = 0; status < traffic.responses.size(); ++status) {
    if (const uint64_t count = traffic.responses.at(status)) counts[concat(status)] = count;
  }
  return counts;
}

std::array<std::pair<std::string_view, size_t>, 7> uses_of(const MemoryStatistics& memory) {
  return {{{"live", memory.live},
           {"index", memory.index},
           {"loaded", memory.loaded},
           {"answers", memory.answers},
           {"sql", memory.sql},
           {"queues", memory.queues},
           {"other", memory.other}}};
}

double query_seconds(const Traffic& traffic) {
  return static_cast<double>(traffic.query_nanos) / nanos_per_second;
}

}  // namespace tailrace::server
