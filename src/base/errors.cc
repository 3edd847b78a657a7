#include "base/errors.h"

#include <cerrno>
#include <system_error>

namespace tailrace {

Status os_error(std::string_view action, std::string_view path) {
  const int number = errno;
  return {number == ENOENT ? StatusCode::not_found : StatusCode::io_error,
          concat(action, " ", path, ": ", std::generic_category().message(number))};
}

}  // namespace tailrace
