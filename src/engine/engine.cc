#include "engine/engine.h"

#include <algorithm>

#include "base/stop.h"
#include "base/topic_path.h"
#include "engine/memory_limit.h"
#include "engine/query_ceiling.h"
#include "engine/update_queue.h"
#include "source/follower.h"
#include "source/live_sink.h"
#include "store/drop.h"

namespace tailrace::engine {
namespace {

/// What cat and merge keep loaded, however large the sources' index is. They come to each block
/// once for each of its topics.
constexpr size_t streaming_cache_bytes = size_t{32} << 20;

const SubscribeOptions& immediately() {
  static const SubscribeOptions options{.delivery = Delivery::immediate};
  return options;
}

size_t limit_of(const EngineOptions& options) {
  return options.memory_limit ? *options.memory_limit : *parse_memory_limit("", allowed_memory());
}

Status query_under_ceiling(const store::StoreSet& stores, const std::string& text,
                           sql::Options options, sql::ResultSink& sink) {
  // DuckDB's share is at least a quarter of the room, and data may fill the rest meanwhile.
  const size_t growth = 4 * options.memory_bytes.value_or(0) + (size_t{64} << 20);
  const QueryCeiling ceiling(growth, options.stop);
  options.stop = ceiling.stop();
  Status status;
  try {
    status = sql::query(stores, text, options, sink);
  } catch (const std::bad_alloc&) {
    if (!QueryCeiling::was_reached()) throw;
  }
  if (!QueryCeiling::was_reached()) return status;
  return invalid_argument("the query was stopped at the limit of ", growth >> 20,
                          " MiB of memory: narrow it, or raise --memory-limit");
}

}  // namespace

Engine::Engine(EngineOptions options)
    : labels_(options.sources.labels),
      context_{std::make_shared<store::Residency>(limit_of(options)),
               std::make_shared<Problems>([this](const Problem&) { note_change(); })},
      sources_(std::move(options.sources), context_, progress_),
      stores_(options.hub),
      tree_(hub().subscribe(std::make_shared<TopicTree>(), immediately())),
      histograms_(hub().subscribe(std::make_shared<TimeHistograms>(), immediately())),
      versions_(hub().subscribe(
          "versions",
          [this](const EventBatch& batch) {
            if (std::ranges::any_of(batch.events, &Event::changes_content)) note_change();
          },
          immediately())),
      keeper_(stores_, resolver_, context_.residency, options.limit_whole_process) {}

Engine::~Engine() {
  std::ignore = close();
  // Chunks that a subscriber still holds may go on finding problems.
  context_.problems->stop_telling();
}

Status Engine::close() {
  TR_TRY(store::StoreSet::check_may_change());
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  const std::shared_ptr<source::LiveSink> sink = sink_;
  std::jthread follower = std::move(follower_);
  lock.unlock();
  follower = {};
  Status flushed = sink ? sink->disconnect() : Status();
  TR_TRY(stores_.close());
  return flushed;
}

Status Engine::check_open() const {
  const std::scoped_lock lock(mutex_);
  return is_closed_ ? invalid_argument("the database is closed") : Status();
}

Status Engine::apply(store::Update update) {
  store::take_in(update.recording, {.labels = labels_});
  TR_TRY(stores_.apply(update));
  update = {};  // What it replaced is then free, and is not taken for pinned.
  return keeper_.make_room();
}

Status Engine::load() {
  UpdateQueue queue(std::bind_front(&Engine::apply, this));
  TR_TRY(sources_.read([&](const store::Update& update) { queue.add(update); }));
  return queue.flush();
}

Status Engine::follow(std::function<void(const std::string&)> on_delay) {
  const auto queue = std::make_shared<UpdateQueue>(std::bind_front(&Engine::apply, this));
  source::FollowOptions options{.keeps_chunks = true};
  options.sink = [queue](const store::Update& update) { queue->add(update); };
  options.on_idle = [this, queue] {
    std::ignore = queue->flush();
    {
      const std::scoped_lock lock(mutex_);
      has_been_idle_ = has_been_idle_ || sources_.has_caught_up();
    }
    note_change();
  };
  options.on_change = [this](const std::string& path, const std::string& what) {
    context_.problems->report({Problem::Kind::changed, path, what});
  };
  options.on_delay = [tell = std::move(on_delay)](const std::string& path, const std::string& why) {
    if (tell) tell(concat(path, ": ", why));
  };
  const auto follower = std::make_shared<source::Follower>(sources_, std::move(options));
  TR_TRY(follower->open());
  keeper_.let_collect_files();
  const std::scoped_lock lock(mutex_);
  is_following_ = true;
  follower_ =
      std::jthread([follower](const std::stop_token& stop) { std::ignore = follower->run(stop); });
  return {};
}

void Engine::wait_until_read(const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [this] { return has_been_idle_; });
}

Status Engine::cat(const CatOptions& options, CatOutput& output) {
  context_.residency->budget().reserve_for_caches(streaming_cache_bytes);
  return engine::cat(sources_, options, output, progress_);
}

Result<MergeReport> Engine::merge(const MergeOptions& options) {
  context_.residency->budget().reserve_for_caches(streaming_cache_bytes);
  return engine::merge(sources_, options, progress_);
}

Status Engine::serve(const PlaybackOptions& options) {
  context_.residency->budget().reserve_for_caches(streaming_cache_bytes);
  return engine::serve(sources_, options);
}

Result<ExportReport> Engine::export_parquet(const ExportOptions& options) {
  context_.residency->budget().reserve_for_caches(streaming_cache_bytes);
  return engine::export_parquet(sources_, *context_.problems, options, progress_);
}

std::shared_ptr<Sink> Engine::sink() {
  std::unique_lock lock(mutex_);
  if (sink_) return sink_;
  source::LiveSink::Apply apply;
  if (!is_closed_) apply = std::bind_front(&Engine::apply, this);
  return sink_ = std::make_shared<source::LiveSink>(context_, std::move(apply));
}

Result<std::vector<store::SnapshotPtr>> Engine::choose(const std::string& recording,
                                                       const std::string& topic, bool recursive,
                                                       const std::string& timeline) const {
  TR_TRY(check_open());
  std::vector<store::SnapshotPtr> snapshots = stores_.snapshots();
  std::vector<std::string> ids;
  std::vector<std::string> timelines(built_in_timelines.begin(), built_in_timelines.end());
  std::erase_if(snapshots, [&](const store::SnapshotPtr& snapshot) {
    ids.push_back(snapshot->info.id);
    timelines.insert(timelines.end(), snapshot->user_timelines->begin(),
                     snapshot->user_timelines->end());
    return !recording.empty() && snapshot->info.id != recording;
  });
  if (!recording.empty() && snapshots.empty()) return unknown_name("recording", recording, ids);
  const std::vector<std::string> topics = store::topic_names(snapshots);
  const auto is_chosen = [&](const std::string& name) {
    return is_chosen_topic(name, topic, recursive);
  };
  if (!topic.empty() && std::ranges::none_of(topics, is_chosen))
    return unknown_name("topic", topic, topics);
  if (std::ranges::count(timelines, timeline) == 0)
    return unknown_name("timeline", timeline, timelines);
  return snapshots;
}

Result<uint64_t> Engine::drop(const DropOptions& options) {
  const TimeRange times{options.start.value_or(min_time), options.end.value_or(max_time)};
  if (times.empty()) return invalid_argument("the start is after the end");
  if (options.topic.empty() && !options.start && !options.end && options.recording.empty()) {
    return invalid_argument("say what to drop: a topic, a recording, a start or an end");
  }
  TR_ASSIGN(const auto snapshots,
            choose(options.recording, options.topic, options.recursive, options.timeline));
  uint64_t rows = 0;
  const auto drop_from = [&](store::Editor& editor) -> Status {
    for (const std::string& topic : editor.content().topic_names()) {
      if (!is_chosen_topic(topic, options.topic, options.recursive)) continue;
      TR_ASSIGN(const uint64_t count,
                options.start || options.end
                    ? store::drop_range(editor, topic, options.timeline, times)
                    : store::drop_topic(editor, topic));
      rows += count;
    }
    return {};
  };
  for (const store::SnapshotPtr& snapshot : snapshots)
    TR_TRY(stores_.change(snapshot->info.id, drop_from));
  return rows;
}

Result<Histogram> Engine::histogram(const HistogramOptions& options,
                                    const std::stop_token& stop) const {
  TR_TRY(choose(options.recording, options.topic, options.recursive, options.timeline).status());
  const TimeHistograms::Selection selection = histograms_.lock()->select(options);
  return selection.count(stop);
}

void Engine::note_change() {
  std::unique_lock lock(mutex_);
  ++version_;
  std::stop_source awaited = std::exchange(next_change_, std::stop_source(std::nostopstate));
  lock.unlock();
  changed_.notify_all();
  awaited.request_stop();
}

std::stop_token Engine::next_change() {
  const std::scoped_lock lock(mutex_);
  if (!next_change_.stop_possible()) next_change_ = std::stop_source();
  return next_change_.get_token();
}

void Engine::wait_for_change(uint64_t version, std::chrono::milliseconds timeout,
                             const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, timeout, [&] { return version_ != version; });
}

Overview Engine::overview() const {
  std::unique_lock lock(mutex_);
  Overview overview{version_, is_following_};
  lock.unlock();
  overview.files = sources_.statuses();
  overview.recordings = recordings();
  overview.problems = problems();
  for (const store::SnapshotPtr& snapshot : stores_.snapshots()) {
    for (const auto& [name, topic] : snapshot->topics) {
      const TimeRange lost = topic->on(log_time_timeline).gap.times;
      if (!lost.empty())
        overview.collected.push_back(
            {snapshot->info.id, name, std::string(log_time_timeline), lost});
    }
  }
  return overview;
}

void Engine::check_schemas() const {
  for (const store::SnapshotPtr& snapshot : stores_.snapshots()) {
    for (const auto& [name, topic] : snapshot->topics) {
      for (const auto& channel : topic->channels) std::ignore = channel->fields();
    }
  }
}

Statistics Engine::statistics() const {
  Statistics statistics{context_.residency->budget().statistics()};
  keeper_.report(statistics);
  statistics.resolvers = resolver_.statistics();
  statistics.subscribers = hub().subscribers();
  return statistics;
}

Result<store::SnapshotPtr> Engine::snapshot(const TopicRef& topic) const {
  TR_TRY(check_open());
  return store::find_holder(stores_.snapshots(), topic.recording, topic.topic);
}

Result<Time> Engine::time_of(Moment moment, const TopicRef& topic,
                             const std::string& timeline) const {
  if (!moment.is_offset) return moment.time;
  TR_ASSIGN(const auto recording, snapshot(topic));
  TimeRange span;
  for (const auto& [name, content] : recording->topics) {
    for (const store::ChunkPtr& chunk : content->chunks()) {
      TimeRange bounds = chunk->bounds(timeline);
      // The index of another program's file has only log times.
      if (bounds == TimeRange::all()) {
        TR_ASSIGN(const auto order, chunk->order(timeline));
        bounds = order->bounds();
      }
      span.include(bounds);
    }
  }
  return moment.within(span);
}

Result<std::optional<store::Latest>> Engine::latest_at(const TopicRef& topic,
                                                       const std::string& timeline, Time at) const {
  TR_ASSIGN(const auto content, snapshot(topic));
  TR_TRY(content->check_names(topic.topic, timeline));
  return store::latest_at(*content, {topic.topic, timeline, at});
}

Status Engine::run_sql(bool trusted, const std::stop_token& stop,
                       const std::function<Status(const sql::Options&)>& run) {
  TR_TRY(check_open());
  std::unique_lock lock(mutex_);
  const bool data_may_grow = is_following_ || sink_;
  lock.unlock();
  const MemoryKeeper::SqlTurn turn(keeper_, data_may_grow, stop);
  TR_TRY(check_running(stop));
  progress_.begin("Querying");
  Status status = run({trusted, turn.bytes(), &progress_, turn.stop()});
  if (status.code() != StatusCode::cancelled || stop.stop_requested()) return status;
  return {StatusCode::collected,
          "the query was stopped, since too many of its rows were collected while it ran: narrow "
          "it, or raise the memory limit"};
}

Status Engine::sql(const std::string& text, bool trusted, sql::ResultSink& sink,
                   const std::stop_token& stop) {
  return run_sql(trusted, stop, [&](const sql::Options& options) {
    return trusted ? sql::query(stores_, text, options, sink)
                   : query_under_ceiling(stores_, text, options, sink);
  });
}

Status Engine::sql_to_parquet(const std::string& text, const std::string& path,
                              const std::stop_token& stop) {
  return run_sql(/*trusted=*/true, stop, [&](const sql::Options& options) {
    return sql::query_to_parquet(stores_, text, options, path);
  });
}

}  // namespace tailrace::engine
