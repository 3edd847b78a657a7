#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <string>

#include "metrics/rows.h"
#include "sql/query.h"

namespace tailrace::sql {
struct Table;
}

namespace tailrace::metrics {

/// Runs some of DuckDB's work once it is its turn, with the memory that it may use.
using TakeTurn = std::function<Status(const std::stop_token& stop,
                                      const std::function<Status(const sql::Options&)>& work)>;

/// In a FROM, it stands for Workspace::Inputs::rows.
inline constexpr std::string_view given_rows = "tailrace_rows()";

/// A DuckDB that stays open, since opening one costs more than a refresh. It reaches no file, and
/// keeps nothing from one statement to the next. Thread-safe.
class Workspace {
 public:
  struct Inputs {
    /// Called on the caller's thread, for each topic that the statement names.
    std::function<Result<std::shared_ptr<const sql::Table>>(const std::string& topic)> topics;
    /// End to end. All have the headings of the first.
    std::span<const Rows* const> rows;
  };

  explicit Workspace(TakeTurn take_turn);
  ~Workspace();

  Result<Rows> run(const std::string& sql, const Inputs& inputs, const std::stop_token& stop);

 private:
  struct Session;

  Status prepare(const sql::Options& options);

  const TakeTurn take_turn_;
  std::mutex mutex_;
  std::unique_ptr<Session> session_;  ///< Null until the first statement.
};

}  // namespace tailrace::metrics
