#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cache/scope.h"

namespace tailrace::views {

/// The store of the recording that has this id. The error names the nearest ids.
inline Result<cache::StoreId> find_recording(cache::Scope& scope, std::string_view id) {
  std::vector<std::string> ids;
  for (const auto& [store, info] : scope.recordings()) {
    if (info.id == id) return store;
    ids.push_back(info.id);
  }
  return unknown_name("recording", id, ids);
}

}  // namespace tailrace::views
