#include "engine/open_options.h"

#include <algorithm>
#include <filesystem>

#include "base/errors.h"

namespace tailrace::engine {
namespace {

Status check_choice(std::string_view option, const std::string& value,
                    const std::vector<std::string>& choices) {
  if (value.empty() || std::ranges::count(choices, value) > 0) return {};
  return invalid_argument(option, " must be one of ", join(choices, ", "), ", not \"",
                          printable(value), '"');
}

}  // namespace

Result<source::ReaderOptions> reader_options(const OpenOptions& options) {
  TR_TRY(check_choice("time_unit", options.time_unit, {"s", "ms", "us", "ns"}));
  TR_TRY(check_choice("date_order", options.date_order, {"dmy", "mdy"}));
  TR_TRY(check_choice("decimal_mark", options.decimal_mark, {"point", "comma"}));
  for (const std::string& folder : options.msg_paths) {
    if (std::error_code unknown; !std::filesystem::is_directory(folder, unknown)) {
      return not_found("msg_paths: no folder is at ", folder);
    }
  }
  if (options.listen.count() < 0 || options.listen > source::longest_listen) {
    return invalid_argument("listen must be from zero to a year");
  }
  return source::ReaderOptions{options.msg_paths,  options.time_column,  options.time_unit,
                               options.date_order, options.decimal_mark, options.latch,
                               options.listen};
}

std::vector<std::string> problem_lines(const std::vector<Problem>& problems) {
  std::vector<std::string> lines;
  lines.reserve(problems.size());
  for (const Problem& problem : problems)
    lines.push_back(concat(problem.subject, ": ", problem.describe()));
  return lines;
}

}  // namespace tailrace::engine
