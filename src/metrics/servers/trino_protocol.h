#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "metrics/connector.h"

/// Trino's client protocol: a POST, then a GET of each `nextUri`, or a DELETE of it to cancel.
namespace tailrace::metrics {

/// Where to send statements, and as whom.
struct TrinoAddress {
  static Result<TrinoAddress> of(const Settings& settings);

  std::string url;  ///< With no slash at its end.
  std::string ca_file;
  std::vector<std::string> headers;
  std::string authorization;  ///< A header, or empty.
  std::vector<std::string> secrets;
};

/// As Connector::run().
Result<Rows> run_on_trino(const TrinoAddress& address, const Statement& statement,
                          const std::stop_token& stop);

}  // namespace tailrace::metrics
