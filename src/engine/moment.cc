#include "engine/moment.h"

#include "base/errors.h"

namespace tailrace::engine {

Result<Moment> parse_moment(std::string_view text) {
  if (!text.starts_with('+')) {
    TR_ASSIGN(const Time time, parse_time(text));
    return Moment{time};
  }
  // Only a date or a negative amount has a dash.
  const Result<Time> offset = parse_time(text.substr(1));
  if (offset.ok() && text.find('-') == std::string_view::npos) return Moment{*offset, true};
  return invalid_argument("'", text, "' is not an offset from the start, such as +90s");
}

}  // namespace tailrace::engine
