#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "cache/resolver.h"
#include "engine/cat.h"
#include "engine/merge.h"
#include "source/sources.h"
#include "sql/query.h"
#include "store/latest_at.h"
#include "store/topic_tree.h"
#include "views/series.h"

namespace tailrace::engine {

struct EngineOptions {
  source::SourceOptions sources;
  /// Shared out among loaded data, cached answers and SQL. Without it, the first two get their
  /// shares of 1 GiB, and SQL as much as DuckDB sees fit.
  std::optional<size_t> memory_limit;
};

/// What the engine holds, as of about one moment.
struct Overview {
  uint64_t version = 0;  ///< What follows is at least as new as this.
  bool following = false;
  std::vector<source::FileStatus> files;
  std::vector<store::RecordingSummary> recordings;
  std::vector<Problem> problems;
};

struct Statistics {
  size_t resident_bytes = 0;  ///< Of data loaded from files.
  cache::Statistics cache;
};

/// A topic of one recording. The recording may be left out if only one has the topic.
struct TopicRef {
  std::string recording;
  std::string topic;
};

/// The one API under the command line and the server. Call one of load(), follow(), cat() and
/// merge(), once. All else is thread-safe.
class Engine {
 public:
  explicit Engine(EngineOptions options);

  /// Opens the sources as they are now.
  Status load();
  /// Opens the sources, and follows them on another thread for as long as the engine lives.
  Status follow();
  /// Gives the sources' messages to `output`, and stores none.
  Status cat(const CatOptions& options, CatOutput& output);
  /// Writes the sources' messages to one file, and stores none.
  Result<MergeReport> merge(const MergeOptions& options);

  Overview overview() const;
  /// Returns once the overview's version is not `version`, or on the timeout or `stop`.
  void wait_for_change(uint64_t version, std::chrono::milliseconds timeout,
                       const std::stop_token& stop) const;
  /// Compiles every schema now, not on first use, so that problems() names the undecodable topics.
  void check_schemas() const;
  std::vector<Problem> problems() const { return context_.problems->list(); }
  const Progress& progress() const { return progress_; }
  Statistics statistics() const;

  Result<Fields> fields(const TopicRef& topic) const;
  /// Fails on a timeline that no topic of the recording is on.
  Result<std::optional<store::Latest>> latest_at(const TopicRef& topic, const std::string& timeline,
                                                 Time at) const;
  Result<std::vector<views::Point>> series(const std::string& recording,
                                           const views::SeriesQuery& query);

  /// See sql::Options for `trusted`.
  Status sql(const std::string& text, bool trusted, sql::ResultSink& sink, std::stop_token stop);
  Status sql_to_parquet(const std::string& text, const std::string& path, std::stop_token stop);

 private:
  Result<std::shared_ptr<const store::Store>> find_store(const TopicRef& topic) const;
  sql::Options start_sql(bool trusted, std::stop_token stop);
  void note_change();

  const std::optional<size_t> memory_limit_;
  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  uint64_t version_ = 0;

  Progress progress_;
  source::Context context_;
  source::Sources sources_;
  store::Hub hub_;
  store::TopicTree tree_{hub_};
  cache::Resolver resolver_;
  std::jthread follower_;  ///< Last, so that it ends before what it uses.
};

}  // namespace tailrace::engine
