#pragma once

#include <functional>
#include <stop_token>
#include <system_error>
#include <thread>

#include "base/sleep.h"
#include "sql/database.h"

namespace tailrace::sql {

/// From `stop` on, and for as long as it lives, interrupts whatever the database runs.
class Interrupter {
 public:
  Interrupter(const Database& database, const std::stop_token& stop)
      : connection_(database.connection()), on_stop_(stop, [this] { begin(); }) {}

 private:
  // DuckDB forgets an interrupt whenever a statement starts, so a single one could be lost.
  void begin() {
    duckdb_interrupt(connection_);
    try {
      repeater_ = std::jthread([this](const std::stop_token& ended) {
        while (!ended.stop_requested()) {
          duckdb_interrupt(connection_);
          sleep_unless_stopped(std::chrono::milliseconds(10), ended);
        }
      });
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // Out of threads: the first has to do.
    }
  }

  duckdb_connection connection_;
  std::jthread repeater_;
  std::stop_callback<std::function<void()>> on_stop_;  ///< Last, so that it ends first.
};

}  // namespace tailrace::sql
