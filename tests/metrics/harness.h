#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <fstream>

#include "cache/resolver.h"
#include "columns/cell.h"
#include "metrics/service.h"
#include "support/expect.h"
#include "support/live_store.h"
#include "support/temporary_folder.h"

namespace tailrace::test {

/// The rows, as "a b; c d". An error gives its message.
inline std::string spell_rows(const Result<metrics::Answer>& answer) {
  if (!answer.ok()) return answer.status().message();
  std::vector<std::string> rows;
  for (int64_t row = 0; row < answer->outcome->row_count; ++row) {
    std::vector<std::string> cells;
    for (const Column& column : answer->outcome->columns) {
      const columns::Cell cell(*column, row);
      cells.push_back(cell.is_null() ? "null" : cell.text());
    }
    rows.push_back(join(cells, " "));
  }
  return join(rows, "; ");
}

inline Status at_once(const std::stop_token& stop,
                      const std::function<Status(const sql::Options&)>& work) {
  return work({.stop = stop});
}

/// A project over one live store, with buckets of a few rows, and a clock that the test moves.
class Metrics : public testing::Test {
 protected:
  void open(std::vector<metrics::Driver> drivers = {}) {
    const auto now = [this] {
      return std::chrono::steady_clock::time_point(std::chrono::seconds(seconds));
    };
    service =
        *metrics::Service::open(resolver, {folder / "", at_once, std::move(drivers), {24, 6}, now});
  }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(folder / name) << text;
  }

  /// Of the view "v", with these further members of a query's JSON.
  Result<metrics::Answer> ask(const std::string& members = "", const std::stop_token& stop = {}) {
    TR_ASSIGN(const MetricsQuery query,
              MetricsQuery::from_json(
                  concat(R"({"view": "v")", members.empty() ? "" : ",", members, '}')));
    return service->query(query, stop);
  }
  std::string rows(const std::string& members = "") { return spell_rows(ask(members)); }
  CacheStatistics cached(const std::string& function) const {
    return resolver.statistics()["metrics " + function];
  }

  TemporaryFolder folder;
  Hub hub;
  LiveStore live{size_t{1} << 30, hub};
  cache::Resolver resolver{hub, live.residency};
  std::atomic<int64_t> seconds = 0;
  std::shared_ptr<metrics::Service> service;
};

}  // namespace tailrace::test
