#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "tailrace/hub.h"
#include "tailrace/metrics.h"
#include "tailrace/sink.h"
#include "tailrace/statistics.h"
#include "tailrace/subscribers.h"

/// Reading, following and querying recordings. Link tailrace::engine.
namespace tailrace {

namespace engine {
class Engine;
}

// NOLINTBEGIN(readability-redundant-member-init): lets callers name only some under -Wextra.

struct OpenOptions {
  /// Goes on reading what is written to the sources, on another thread.
  bool follow = false;
  /// For all that the database holds: bytes, a size such as "512MiB", or a share such as "25%" of
  /// what the machine and the cgroup allow. By default half of that, and at most 2 GiB.
  std::string memory_limit{};
  /// Counts all else in the process against the limit too, and returns free memory to the system.
  bool limit_whole_process = false;
  std::map<std::string, std::string> labels{};  ///< For every recording.
  std::optional<Hub> hub{};                     ///< By default, default_hub().

  // What a file may not say itself, as the command line's flags of these names.
  std::vector<std::string> msg_paths{};
  std::string time_column{};
  std::string time_unit{};     ///< "s", "ms", "us" or "ns".
  std::string date_order{};    ///< "dmy" or "mdy".
  std::string decimal_mark{};  ///< "point" or "comma".

  // For ws:// and wss:// sources, likewise.
  std::optional<std::vector<std::string>> latch{};
  std::chrono::nanoseconds listen = std::chrono::seconds(1);  ///< Unless they are followed.

  std::string project{};  ///< A folder of metrics views, or one view's file.
};

struct DropOptions {
  std::string topic{};     ///< By default, all.
  bool recursive = false;  ///< Covers the topic's descendants too.
  /// With either of these, only the temporal rows between them go, both ends included. With
  /// neither, the whole topic goes, its static rows too.
  std::optional<Time> start{};
  std::optional<Time> end{};
  std::string timeline = "log_time";
  std::string recording{};  ///< By default, all.
};

// NOLINTEND(readability-redundant-member-init)

/// Recordings from files and from this program, in bounded memory. Every member is thread-safe. One
/// that was moved from may only be destroyed.
class Database {
 public:
  /// A source is a file, a folder, a glob, "-", or a ws:// or wss:// address. There may be none.
  /// On return, all that the sources held can be queried.
  static Result<Database> open(const std::vector<std::string>& sources = {},
                               const OpenOptions& options = {});

  Database(Database&&) noexcept = default;
  Database& operator=(Database&&) = delete;
  /// Closes it. Tables, chunks and subscriptions may outlive it.
  ~Database();

  /// For Recording::add_sink(): what is logged then arrives here with each flush, as live data.
  /// Once the database is closed, the sink refuses messages.
  std::shared_ptr<Sink> sink();

  /// Runs DuckDB's SQL, in which each topic is a table. Calls take turns.
  Result<Table> sql(const std::string& text, const std::stop_token& stop = {}) const;

  // These ask the metrics views of OpenOptions::project, as their files are now.

  Result<MetricsAnswer> metrics(const MetricsQuery& query, const std::stop_token& stop = {}) const;
  /// The SQL that computes it whole, in the connector's dialect.
  Result<std::string> metrics_sql(const MetricsQuery& query,
                                  const std::stop_token& stop = {}) const;
  Result<MetricsTimeRange> metrics_time_range(const std::string& view,
                                              const std::stop_token& stop = {}) const;
  Result<std::vector<MetricsView>> metrics_views(const std::stop_token& stop = {}) const;

  // These are Store's, on the recording that has the topic.

  Result<std::optional<LatestRow>> latest_at(std::string_view topic,
                                             const AtOptions& options = {}) const;
  Result<std::vector<KeyedValue>> state_at(std::string_view topic,
                                           const AtOptions& options = {}) const;
  Result<Table> range(std::string_view topic, const RangeOptions& options = {}) const;

  std::vector<RecordingSummary> recordings() const;
  Result<Histogram> histogram(const HistogramOptions& options = {}) const;

  /// Removes rows from memory and from every later answer, and returns how many. No file changes,
  /// and rows that arrive later are kept. Refuses options that narrow nothing.
  Result<uint64_t> drop(const DropOptions& options);

  /// As Hub::subscribe(), for this database's stores alone.
  template <std::derived_from<Subscriber> T>
  Subscription<T> subscribe(std::shared_ptr<T> subscriber,
                            const SubscribeOptions& options = {}) const {
    return events().subscribe(std::move(subscriber), with_backlog(options));
  }
  AnySubscription subscribe(std::string name, std::function<void(const EventBatch&)> on_events,
                            const SubscribeOptions& options = {}) const;
  std::vector<Store> stores() const { return events().stores(); }

  Statistics statistics() const;
  /// What was wrong with the sources and did not stop the work, a line for each.
  std::vector<std::string> problems() const;

  /// Stops following, and takes its recordings out of the hub. Later queries fail.
  Status close();

 private:
  explicit Database(std::shared_ptr<engine::Engine> engine) : engine_(std::move(engine)) {}

  Hub events() const;
  SubscribeOptions with_backlog(SubscribeOptions options) const;

  std::shared_ptr<engine::Engine> engine_;
};

}  // namespace tailrace
