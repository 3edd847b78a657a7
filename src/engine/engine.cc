#include "engine/engine.h"

#include <algorithm>

#include "store/topic_schema.h"

namespace tailrace::engine {
namespace {

constexpr size_t default_memory_limit = size_t{1} << 30;

// The last eighth is for indexes, the program and its buffers.
constexpr size_t eighths_for_data = 4;
constexpr size_t eighths_for_answers = 1;
constexpr size_t eighths_for_sql = 2;

size_t share(std::optional<size_t> limit, size_t eighths) {
  return limit.value_or(default_memory_limit) / 8 * eighths;
}

}  // namespace

Engine::Engine(EngineOptions options)
    : memory_limit_(options.memory_limit),
      context_{std::make_shared<store::Residency>(share(memory_limit_, eighths_for_data)),
               std::make_shared<Problems>([this](const Problem&) { note_change(); })},
      sources_(std::move(options.sources), context_, progress_),
      resolver_(hub_, share(memory_limit_, eighths_for_answers)) {}

Status Engine::load() {
  return sources_.read([this](const store::Update& update) { hub_.apply(update); });
}

Status Engine::follow() {
  TR_TRY(sources_.open());
  follower_ = std::jthread([this](const std::stop_token& stop) {
    const auto apply = [this](const store::Update& update) {
      hub_.apply(update);
      note_change();
    };
    // With no end to wait for, a file's failure is a problem, and there is no error.
    std::ignore = sources_.follow(source::Until::never, apply, [this] { note_change(); }, stop);
  });
  return {};
}

Status Engine::cat(const CatOptions& options, CatOutput& output) {
  return engine::cat(sources_, options, output, progress_);
}

Result<MergeReport> Engine::merge(const MergeOptions& options) {
  return engine::merge(sources_, options, progress_);
}

void Engine::note_change() {
  {
    const std::scoped_lock lock(mutex_);
    ++version_;
  }
  changed_.notify_all();
}

void Engine::wait_for_change(uint64_t version, std::chrono::milliseconds timeout,
                             const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, timeout, [&] { return version_ != version; });
}

Overview Engine::overview() const {
  std::unique_lock lock(mutex_);
  const uint64_t version = version_;
  lock.unlock();
  return {version, follower_.joinable(), sources_.statuses(), tree_.recordings(), problems()};
}

void Engine::check_schemas() const {
  for (const store::RecordingSummary& recording : tree_.recordings()) {
    for (const auto& [name, topic] : recording.topics) {
      for (const auto& channel : topic.channels) std::ignore = channel->fields();
    }
  }
}

Statistics Engine::statistics() const {
  return {context_.residency->bytes(), resolver_.statistics()};
}

Result<std::shared_ptr<const store::Store>> Engine::find_store(const TopicRef& topic) const {
  std::vector<std::string> ids;
  std::vector<std::string> holders;
  for (const auto& store : hub_.stores()) {
    ids.push_back(store->id());
    if (!topic.recording.empty() && store->id() != topic.recording) continue;
    if (store->has_topic(topic.topic)) holders.push_back(store->id());
  }
  if (holders.size() == 1) return hub_.find(holders.front());
  if (holders.size() > 1) {
    return invalid_argument("several recordings have the topic \"", topic.topic,
                            "\", so name one of them: ", join(holders, ", "));
  }
  if (topic.recording.empty()) return unknown_name("topic", topic.topic, hub_.topics());
  const auto store = hub_.find(topic.recording);
  return store ? unknown_name("topic", topic.topic, store->topics())
               : unknown_name("recording", topic.recording, ids);
}

Result<Fields> Engine::fields(const TopicRef& topic) const {
  TR_ASSIGN(const auto store, find_store(topic));
  store::TopicSchema schema;
  TR_TRY(schema.include(store->select(topic.topic, log_time_timeline, TimeRange::all())));
  return schema.fields;
}

Result<std::optional<store::Latest>> Engine::latest_at(const TopicRef& topic,
                                                       const std::string& timeline, Time at) const {
  TR_ASSIGN(const auto store, find_store(topic));
  const std::vector<std::string> timelines = store->timelines();
  if (std::ranges::count(timelines, timeline) == 0) {
    return unknown_name("timeline", timeline, timelines);
  }
  return store::latest_at(*store, topic.topic, timeline, at);
}

Result<std::vector<views::Point>> Engine::series(const std::string& recording,
                                                 const views::SeriesQuery& query) {
  TR_ASSIGN(const auto store, find_store({recording, query.topic}));
  return views::series(resolver_, *store, query);
}

sql::Options Engine::start_sql(bool trusted, std::stop_token stop) {
  progress_.begin("Querying");
  sql::Options options{.trusted = trusted, .progress = &progress_, .stop = std::move(stop)};
  if (memory_limit_) options.memory_bytes = share(memory_limit_, eighths_for_sql);
  return options;
}

Status Engine::sql(const std::string& text, bool trusted, sql::ResultSink& sink,
                   std::stop_token stop) {
  return sql::query(hub_, text, start_sql(trusted, std::move(stop)), sink);
}

Status Engine::sql_to_parquet(const std::string& text, const std::string& path,
                              std::stop_token stop) {
  return sql::query_to_parquet(hub_, text, start_sql(/*trusted=*/true, std::move(stop)), path);
}

}  // namespace tailrace::engine
