#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/scope.h"
#include "views/transforms/affine.h"

/// A recording's tree of coordinate frames. docs/transforms.md gives the rules.
namespace tailrace::views::transforms {

inline constexpr size_t most_lookups = 4096;

struct Lookup {
  std::string frame;
  std::optional<Time> stamp;  ///< Nothing for at the cursor.
};

struct TreeQuery {
  std::string recording;  ///< Empty for the only one that has transforms.
  std::string timeline{log_time_timeline};
  Time at = max_time;
  std::string fixed_frame;  ///< Empty for the root of the largest tree.
  std::vector<Lookup> lookups;
};

struct Frame {
  std::string name;
  std::optional<std::string> parent;  ///< Nothing for a root, and for a member of a cycle.
  bool is_static = false;             ///< In its parent.
  Result<Affine> fixed_from_frame = Affine();
};

struct Tree {
  std::optional<std::string> fixed_frame;
  std::vector<Frame> frames;            ///< At the cursor, by name.
  std::vector<Result<Affine>> lookups;  ///< Fixed from each, in the query's order.
};

Result<Tree> tree(cache::Scope& scope, const TreeQuery& query);

}  // namespace tailrace::views::transforms
