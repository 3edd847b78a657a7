#include "base/errors.h"

#include <cerrno>

namespace tailrace {

Status unknown_name(std::string_view kind, std::string_view name, std::vector<std::string> known) {
  const std::string error = concat("no ", kind, " is named \"", name, "\"");
  const std::vector<std::string> nearest = nearest_names(name, std::move(known), 3);
  if (nearest.empty()) return not_found(error, "; there are no ", kind, "s");
  return not_found(error, "; the nearest ", nearest.size() == 1 ? "is" : "are", " \"",
                   join(nearest, "\", \""), "\"");
}

Status os_error(std::string_view action, std::string_view path) {
  const int number = errno;
  return {number == ENOENT ? StatusCode::not_found : StatusCode::io_error,
          concat(action, " ", path, ": ", std::generic_category().message(number))};
}

Status os_error(std::string_view action, const std::string& path, std::error_code error) {
  return {StatusCode::io_error, concat(action, " ", path, ": ", error.message())};
}

bool is_lack_of_descriptors(const Status& error) {
  return error.message().ends_with(std::generic_category().message(EMFILE)) ||
         error.message().ends_with(std::generic_category().message(ENFILE));
}

}  // namespace tailrace
