#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "metrics/connector.h"

struct pg_conn;
struct pg_result;

namespace tailrace::metrics {

/// Where to connect, and as whom.
struct PostgresAddress {
  /// Loads libpq, and checks the settings with it.
  static Result<PostgresAddress> of(const Settings& settings);

  Settings parameters;  ///< By libpq's keywords.
  /// To keep out of errors about connecting.
  std::vector<std::string> secrets;
};

/// One connection. For one thread at a time.
class PostgresSession {
 public:
  static Result<PostgresSession> connect(const PostgresAddress& address,
                                         const std::stop_token& stop);

  /// Starts a transaction that may only read, with the settings that the dialect counts on. They
  /// end with it, so a pooler may pass the connection on.
  Status begin(const std::stop_token& stop);
  /// Call it after begin(), once.
  Result<Rows> select(const Statement& statement, const std::stop_token& stop);
  /// Ends the transaction. Returns whether the session can begin another.
  bool end();

 private:
  using Reply = std::unique_ptr<pg_result, void (*)(pg_result*)>;
  using Deadline = std::chrono::steady_clock::time_point;

  /// Null once all that was sent is answered.
  Result<Reply> next_reply(const std::stop_token& stop, Deadline deadline);
  Status execute(const char* sql, const std::stop_token& stop);
  Result<Rows> read_rows(const Statement& statement, const std::stop_token& stop);
  /// Has the server give up what it is running.
  void cancel();
  Status lost() const;

  std::shared_ptr<pg_conn> connection_;
};

}  // namespace tailrace::metrics
