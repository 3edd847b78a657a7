#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace::source::text {

/// A member of a JSON object that could be a time.
struct JsonScalar {
  std::string path;       ///< Its keys, with points between them.
  std::string text;       ///< A number keeps all its digits.
  bool is_stamp = false;  ///< An object of seconds and nanoseconds, here spelled as seconds.
};

/// The numbers, strings and stamps of a line, down to the third level of objects; with `wanted`,
/// only the one of that path. Nothing if the line is not one JSON object.
std::optional<std::vector<JsonScalar>> read_scalars(std::string_view line,
                                                    std::string_view wanted = {});

}  // namespace tailrace::source::text
