#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "metrics/dialect.h"
#include "metrics/rows.h"
#include "tailrace/status.h"

namespace tailrace::metrics {

/// The most rows that a statement may give.
inline constexpr size_t max_rows = 1'000'000;
/// The error for one that gives more.
Status too_many_rows();

/// One SELECT, whose values the connector's dialect has quoted.
struct Statement {
  std::string sql;
  /// Gives every value that is not null as text, in any spelling that tells all values of its type
  /// apart. For data keys, which may be of any type.
  bool as_exact_text = false;
};

/// Runs SQL in the engine that has the data. It keeps no answers. Thread-safe.
class Connector {
 public:
  virtual ~Connector() = default;

  virtual const Dialect& dialect() const = 0;
  /// What follows FROM for a view's `table`. By default, each part between dots is quoted.
  virtual std::string table_sql(std::string_view table) const;

  /// Runs in a session whose zone is UTC. An error's code says whether to try again later:
  /// invalid_argument if the engine refused the SQL, io_error if it could not be reached, refused
  /// the log-in or broke down, and cancelled soon after `stop`, which ends the engine's work too.
  virtual Result<Rows> run(const Statement& statement, const std::stop_token& stop) = 0;
};

/// The keys of a connector's file, other than `type`, `version` and `driver`, with the
/// environment's variables filled in. An optional key that the file lacks is absent.
using Settings = std::map<std::string, std::string, std::less<>>;

/// A kind of database server, which a connector's file names as its `driver`.
struct Driver {
  struct Key {
    std::string name;
    bool is_required = false;
    /// The file may only give it as "{{ .env.NAME }}", and its whole value is blotted out of every
    /// error. A driver must itself keep parts of it out, such as the password in an address.
    bool is_secret = false;
  };

  std::string name;
  std::vector<Key> keys;  ///< Any other is refused.
  /// Checks the settings, and reaches no server yet. An error that starts with "KEY: " is given
  /// that key's line.
  std::function<Result<std::unique_ptr<Connector>>(const Settings&)> open;
};

/// Those that are built in.
std::vector<Driver> server_drivers();

}  // namespace tailrace::metrics
