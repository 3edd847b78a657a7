#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "metrics/workspace.h"

namespace tailrace::metrics {

/// What a SELECT reads.
struct Mentions {
  std::set<std::string> tables;  ///< Topics or paths, and the names that a WITH gives.
  bool has_subquery = false;     ///< In an expression.
  bool is_complete = true;       ///< False if it computes a name, or calls what may read others.
};

struct Traits {
  bool is_volatile = false;  ///< It may differ with the same data, as with now() or a sample.
  /// Set if it scans one topic once, and no row's result depends on another row.
  std::optional<std::string> row_wise_topic;

  size_t bytes() const { return sizeof *this + row_wise_topic.value_or("").size(); }
};

/// An aggregate whose values for two sets of rows give its value for both.
struct Part {
  std::string sql;
  std::string merge_function;  ///< The aggregate that does that.
  bool is_count = false;       ///< Of no rows, it is 0 and not null.

  bool operator==(const Part&) const = default;
};

/// The column that stands for a part, once it is merged.
std::string part_name(size_t index);

/// Reads the syntax trees that DuckDB makes. Thread-safe.
class Syntax {
 public:
  explicit Syntax(Workspace& workspace) : workspace_(workspace) {}

  /// These fail if `select` does not parse.
  Status add_mentions(const std::string& select, Mentions& mentions, const std::stop_token& stop);
  Result<Traits> traits(const std::string& select, const std::stop_token& stop);

  /// Rewrites an expression of aggregates as one of parts, and adds those that are new to `parts`.
  /// Nothing if it cannot be put together from parts, as a median cannot.
  Result<std::optional<std::string>> split(const std::string& expression, std::vector<Part>& parts,
                                           const std::stop_token& stop);

  /// By name. A macro has the nature of what it calls.
  struct Functions {
    std::set<std::string, std::less<>> aggregates;
    std::set<std::string, std::less<>> volatiles;
  };

 private:
  Result<const Functions*> functions(const std::stop_token& stop);

  Workspace& workspace_;
  std::mutex mutex_;
  std::optional<Functions> functions_;  ///< Asked for on first use, which takes tens of ms.
};

}  // namespace tailrace::metrics
