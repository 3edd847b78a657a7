#pragma once

#include <span>
#include <string_view>

namespace tailrace::server {

struct Asset {
  std::string_view path;  ///< Such as "/index.html".
  std::string_view content;
};

/// The viewer's files. The build generates the definition.
std::span<const Asset> assets();

}  // namespace tailrace::server
