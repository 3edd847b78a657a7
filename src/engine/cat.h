#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "source/follower.h"

namespace tailrace::engine {

struct CatOptions {
  std::set<std::string> topics;  ///< All if empty.
  /// If set, follows until then, in arrival order. Otherwise reads what is there, in time order.
  std::optional<source::Until> follow_until;
  std::stop_token stop;  ///< Ends following.
  /// Hears a line about a followed file that changed its name or content, or why nothing comes.
  std::function<void(const std::string&)> on_notice;
};

class CatOutput {
 public:
  virtual ~CatOutput() = default;

  /// One message as a JSON object, and a newline.
  virtual Status write(std::string_view line) = 0;
  /// No more lines will come for now.
  virtual Status flush() = 0;
};

/// Writes every message, those that static data hides or replaces too, in bounded memory.
Status cat(source::Sources& sources, const CatOptions& options, CatOutput& output,
           Progress& progress);

}  // namespace tailrace::engine
