#include "tailrace/database.h"

#include "engine/engine.h"
#include "engine/memory_limit.h"
#include "engine/open_options.h"
#include "source/chunk_builder.h"
#include "store/answers.h"
#include "store/handles.h"

namespace tailrace {
namespace {

class TableSink final : public sql::ResultSink {
 public:
  Status begin(const Fields& fields) override {
    data.fields = fields;
    return {};
  }
  Status write(std::span<const Column> columns, int64_t rows) override {
    data.append({columns.begin(), columns.end()}, rows);
    return {};
  }
  void note_collected(const std::vector<CollectedSpan>& spans) override { data.collected = spans; }
  Status end() override { return {}; }

  detail::TableData data;
};

}  // namespace

Result<Database> Database::open(const std::vector<std::string>& sources,
                                const OpenOptions& options) {
  TR_TRY(store::StoreSet::check_may_change());
  TR_ASSIGN(const size_t limit,
            engine::choose_memory_limit(options.memory_limit, options.limit_whole_process));
  TR_ASSIGN(const source::ReaderOptions readers, engine::reader_options(options));
  auto engine =
      std::make_shared<engine::Engine>(engine::EngineOptions{{sources, options.labels, readers},
                                                             limit,
                                                             options.limit_whole_process,
                                                             options.hub.value_or(default_hub())});
  if (!options.project.empty()) TR_TRY(engine->open_project(options.project));
  if (!sources.empty()) {
    TR_TRY(options.follow ? engine->follow() : engine->load());
    if (options.follow) engine->wait_until_read();
  }
  return Database(std::move(engine));
}

Database::~Database() {
  // Closing is a change, which this thread may be holding up.
  if (engine_ && !store::StoreSet::check_may_change().ok())
    std::thread([engine = std::move(engine_)] {}).detach();
}

std::shared_ptr<Sink> Database::sink() { return engine_->sink(); }

Result<Table> Database::sql(const std::string& text, const std::stop_token& stop) const {
  TableSink sink;
  TR_TRY(engine_->sql(text, /*trusted=*/true, sink, stop));
  return detail::Handles::wrap(std::move(sink.data));
}

Result<std::optional<LatestRow>> Database::latest_at(std::string_view topic,
                                                     const AtOptions& options) const {
  TR_ASSIGN(const auto snapshot, engine_->snapshot({options.recording, std::string(topic)}));
  return store::answer_latest(*snapshot, topic, options);
}

Result<std::vector<KeyedValue>> Database::state_at(std::string_view topic,
                                                   const AtOptions& options) const {
  TR_ASSIGN(const auto snapshot, engine_->snapshot({options.recording, std::string(topic)}));
  return store::answer_state(*snapshot, topic, options);
}

Result<Table> Database::range(std::string_view topic, const RangeOptions& options) const {
  TR_ASSIGN(const auto snapshot, engine_->snapshot({options.recording, std::string(topic)}));
  return store::answer_range(*snapshot, topic, options);
}

std::vector<RecordingSummary> Database::recordings() const { return engine_->recordings(); }
Result<Histogram> Database::histogram(const HistogramOptions& options) const {
  return engine_->histogram(options);
}
Result<uint64_t> Database::drop(const DropOptions& options) { return engine_->drop(options); }
Statistics Database::statistics() const { return engine_->statistics(); }
Status Database::close() { return engine_->close(); }
Hub Database::events() const { return engine_->hub(); }

SubscribeOptions Database::with_backlog(SubscribeOptions options) const {
  if (!options.backlog_bytes) options.backlog_bytes = engine_->memory_limit() / 8;
  return options;
}

AnySubscription Database::subscribe(std::string name,
                                    std::function<void(const EventBatch&)> on_events,
                                    const SubscribeOptions& options) const {
  return events().subscribe(std::move(name), std::move(on_events), with_backlog(options));
}

std::vector<std::string> Database::problems() const {
  return engine::problem_lines(engine_->problems());
}

Result<Chunk> Chunk::from_json(const std::string& topic, const std::vector<JsonRow>& rows) {
  if (rows.empty()) return invalid_argument("a chunk needs a row");
  source::ChannelPool pool({std::make_shared<store::Residency>(0), std::make_shared<Problems>()});
  source::ChunkBuilder builder(pool.find_or_add("", topic, {"json"}));
  for (uint64_t sequence = 0; const auto& [time, json] : rows) {
    builder.add({{time, 0, sequence}, time, time, sequence, sequence, to_bytes(json)}, {});
    ++sequence;
  }
  return detail::Handles::wrap(store::ChunkPtr(std::move(builder).finish({})));
}

}  // namespace tailrace
