#include "engine/memory_limit.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>

#include "base/errors.h"

namespace tailrace::engine {
namespace {

size_t page_size() { return ::sysconf(_SC_PAGESIZE); }

/// The least that any of `files` says, in the group's folder or one above it.
size_t least_in_hierarchy(const std::string& mount, std::string group,
                          std::initializer_list<const char*> files) {
  size_t least = SIZE_MAX;
  for (;; group.resize(group.rfind('/'))) {
    for (const char* file : files) {
      // "max" means no limit, and fails to read as a number.
      if (size_t bytes = 0; std::ifstream(concat(mount, group, '/', file)) >> bytes)
        least = std::min(least, bytes);
    }
    if (group.find('/') == std::string::npos) return least;
  }
}

std::optional<double> bytes_in(std::string_view unit) {
  if (unit.ends_with('b')) unit.remove_suffix(1);
  if (unit.empty()) return 1;
  const bool is_binary = unit.ends_with('i');
  const size_t power = std::string_view("kmgtpe").find(unit.front());
  if (power == std::string_view::npos || unit.size() != (is_binary ? 2 : 1)) return std::nullopt;
  return std::pow(is_binary ? 1024 : 1000, power + 1);
}

/// The number, or 0 if there is none, and the unit after it in lower case.
std::pair<double, std::string> split_amount(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  return {error == std::errc() && std::isfinite(number) ? number : 0,
          ascii_lower(trim({end, text.end()}))};
}

}  // namespace

size_t allowed_memory(const std::string& root) {
  size_t allowed = ::sysconf(_SC_PHYS_PAGES) * page_size();
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is "number:controllers:path". Version 2 names no controller.
  for (std::string line; std::getline(groups, line);) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const std::string group = line.substr(second + 1);
    if (controllers.empty()) {
      allowed = std::min(allowed, least_in_hierarchy(root + "/sys/fs/cgroup", group,
                                                     {"memory.max", "memory.high"}));
    } else if (concat(',', controllers, ',').find(",memory,") != std::string::npos) {
      allowed = std::min(allowed, least_in_hierarchy(root + "/sys/fs/cgroup/memory", group,
                                                     {"memory.limit_in_bytes"}));
    }
  }
  return allowed;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  const auto [number, unit] = split_amount(text);
  const std::optional<double> scale = bytes_in(unit);
  if (number <= 0 || !scale) return std::nullopt;
  constexpr double beyond_any_machine = 0x1p62;
  return static_cast<uint64_t>(std::min(number * *scale, beyond_any_machine));
}

Result<size_t> parse_memory_limit(std::string_view text, size_t allowed) {
  if (text.empty()) return std::min(allowed / 2, size_t{2} << 30);
  if (const auto [share, unit] = split_amount(text); unit == "%" && share > 0) {
    if (share > 100) return invalid_argument("a memory limit cannot be more than 100%");
    return static_cast<size_t>(share * (static_cast<double>(allowed) / 100));
  }
  if (const std::optional<uint64_t> bytes = parse_size(text)) return *bytes;
  return invalid_argument(
      '"', printable(text),
      R"(" is no memory limit: give a size such as 512MiB, or a share such as 25%)");
}

Result<size_t> choose_memory_limit(std::string_view text, bool whole_process) {
  TR_ASSIGN(const size_t limit, parse_memory_limit(text, allowed_memory()));
  const size_t least_mib = whole_process ? 64 : 1;
  if (limit >= least_mib << 20 || text.empty()) return limit;
  return invalid_argument("a memory limit of ", count_of(limit, "byte"),
                          " is too small: give at least ", least_mib, "MiB");
}

size_t resident_memory() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * page_size();
}

}  // namespace tailrace::engine
