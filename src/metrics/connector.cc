#include "metrics/connector.h"

#include "base/errors.h"
#include "metrics/servers/drivers.h"

namespace tailrace::metrics {

Status too_many_rows() {
  return unsupported(
      "the answer has over ", max_rows,
      " rows: ask for a coarser grain, a shorter range, fewer dimensions or a limit");
}

std::string Connector::table_sql(std::string_view table) const {
  const size_t dot = table.find('.');
  std::string first = dialect().quote_name(table.substr(0, dot));
  if (dot == std::string_view::npos) return first;
  return concat(first, '.', Connector::table_sql(table.substr(dot + 1)));
}

std::vector<Driver> server_drivers() { return {postgres_driver(), trino_driver()}; }

}  // namespace tailrace::metrics
