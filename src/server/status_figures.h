#pragma once

#include <array>
#include <map>
#include <string_view>

#include "base/problems.h"
#include "base/time.h"
#include "server/http.h"
#include "tailrace/database.h"

// What /api/stats and /metrics both report.
namespace tailrace::server {

/// Every kind is there from the start, so that an alert sees its first rise.
std::map<std::string_view, uint64_t> count_by_kind(const std::vector<Problem>& problems);
std::map<std::string, uint64_t> count_by_status(const Traffic& traffic);
std::array<std::pair<std::string_view, size_t>, 7> uses_of(const MemoryStatistics& memory);
double query_seconds(const Traffic& traffic);

}  // namespace tailrace::server
