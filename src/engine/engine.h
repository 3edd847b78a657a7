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
#include "engine/export.h"
#include "engine/memory_keeper.h"
#include "engine/merge.h"
#include "engine/relay/serve.h"
#include "source/sources.h"
#include "sql/query.h"
#include "store/latest_at.h"
#include "tailrace/database.h"

namespace tailrace::metrics {
class Service;
}

namespace tailrace::source {
class LiveSink;
}

namespace tailrace::engine {

struct EngineOptions {
  source::SourceOptions sources;
  std::optional<size_t> memory_limit;  ///< By default, as in OpenOptions.
  bool limit_whole_process = false;
  Hub hub = default_hub();
};

/// What the engine holds, as of about one moment.
struct Overview {
  uint64_t version = 0;  ///< What follows is at least as new as this.
  bool following = false;
  std::vector<source::FileStatus> files;
  std::vector<RecordingSummary> recordings;
  std::vector<CollectedSpan> collected;  ///< On log_time.
  std::vector<Problem> problems;
};

/// A topic of one recording. The recording may be left out if only one has the topic.
struct TopicRef {
  std::string recording;
  std::string topic;
};

/// The one API under the command line, the server and Database. Call at most one of load(),
/// follow(), cat(), merge(), serve() and export_parquet(), once. All else is thread-safe.
class Engine {
 public:
  explicit Engine(EngineOptions options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Opens the sources as they are now.
  Status load();
  /// Opens the sources, and follows them on another thread until the engine is closed.
  /// `on_delay` hears a line about why nothing comes.
  Status follow(std::function<void(const std::string&)> on_delay = {});
  /// After follow(): returns once all that the sources held then has been read.
  void wait_until_read(const std::stop_token& stop = {}) const;
  /// Gives the sources' messages to `output`, and stores none.
  Status cat(const CatOptions& options, CatOutput& output);
  /// Writes the sources' messages to one file, and stores none.
  Result<MergeReport> merge(const MergeOptions& options);
  /// Offers the sources' messages to live clients, and stores none.
  Status serve(const PlaybackOptions& options);
  /// Adds the sources' new messages to a folder of Parquet files, and stores none.
  Result<ExportReport> export_parquet(const ExportOptions& options);

  // As Database's.
  std::shared_ptr<Sink> sink();
  Result<uint64_t> drop(const DropOptions& options);
  Result<Histogram> histogram(const HistogramOptions& options,
                              const std::stop_token& stop = {}) const;
  std::vector<RecordingSummary> recordings() const { return tree_.lock()->recordings(); }
  Statistics statistics() const;
  Status close();

  /// Limited to this engine's stores.
  const Hub& hub() const { return stores_.hub(); }
  size_t memory_limit() const { return context_.residency->budget().limit(); }

  Overview overview() const;
  /// Returns once the overview's version is not `version`, or on the timeout or `stop`.
  void wait_for_change(uint64_t version, std::chrono::milliseconds timeout,
                       const std::stop_token& stop) const;
  /// Is stopped when the overview's version next changes, by the thread that makes the change.
  std::stop_token next_change();
  /// Compiles every schema now, not on first use, so that problems() names the undecodable topics.
  void check_schemas() const;
  std::vector<Problem> problems() const { return context_.problems->list(); }
  const Progress& progress() const { return progress_; }

  /// Of the recording that has the topic.
  Result<store::SnapshotPtr> snapshot(const TopicRef& topic) const;
  cache::Resolver& resolver() { return resolver_; }

  /// An offset counts from the start of the recording that has the topic.
  Result<Time> time_of(Moment moment, const TopicRef& topic, const std::string& timeline) const;
  /// Fails on a timeline that no topic of the recording is on.
  Result<std::optional<store::Latest>> latest_at(const TopicRef& topic, const std::string& timeline,
                                                 Time at) const;

  /// See sql::Options for `trusted`. Queries take turns.
  Status sql(const std::string& text, bool trusted, sql::ResultSink& sink,
             const std::stop_token& stop);
  Status sql_to_parquet(const std::string& text, const std::string& path,
                        const std::stop_token& stop);

  /// Offers the metrics views in a folder, or the one in a file.
  Status open_project(const std::string& path);
  /// It must not be used once the engine is destroyed.
  Result<std::shared_ptr<metrics::Service>> metrics() const;

 private:
  friend class Look;

  Status apply(store::Update update);
  Status check_open() const;
  /// Fails if the options name a recording, a topic or a timeline that there is not.
  Result<std::vector<store::SnapshotPtr>> choose(const std::string& recording,
                                                 const std::string& topic, bool recursive,
                                                 const std::string& timeline) const;
  Status run_sql(bool trusted, const std::stop_token& stop,
                 const std::function<Status(const sql::Options&)>& run);
  void note_change();

  const std::map<std::string, std::string> labels_;
  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  uint64_t version_ = 0;
  std::stop_source next_change_{std::nostopstate};  ///< Has a state only once it was asked for.
  bool is_following_ = false;
  bool has_been_idle_ = false;
  bool is_closed_ = false;
  std::shared_ptr<source::LiveSink> sink_;

  Progress progress_;
  source::Context context_;
  source::Sources sources_;
  store::StoreSet stores_;
  cache::Resolver resolver_{hub(), context_.residency};
  Subscription<TopicTree> tree_;
  Subscription<TimeHistograms> histograms_;
  AnySubscription versions_;
  MemoryKeeper keeper_;
  std::shared_ptr<metrics::Service> metrics_;
  std::jthread follower_;  ///< Last, so that it ends before what it uses.
};

}  // namespace tailrace::engine
