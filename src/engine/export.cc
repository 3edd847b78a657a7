#include "engine/export.h"

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "base/stop.h"
#include "engine/export/input.h"
#include "engine/export/layout.h"
#include "engine/export/tables.h"
#include "mcap/profile.h"
#include "sql/parquet.h"
#include "store/subset.h"

namespace tailrace::engine {
namespace {

namespace fs = std::filesystem;
using namespace exporting;

/// The room for rows that wait. They are held several times over while their file is written.
size_t buffer_bytes(size_t memory_limit) {
  constexpr size_t libraries_and_blocks = size_t{128} << 20;
  constexpr size_t least_limit = size_t{192} << 20;
  return (std::max(memory_limit, least_limit) - libraries_and_blocks) / 7;
}

/// Exports one recording after another. Rows wait by topic and day, so that the sources are read
/// once however many topics they have; when the buffer is full, those that take most become a file.
class Exporter {
 public:
  Exporter(Lake& lake, Tables& tables, const Problems& problems, const ExportOptions& options,
           Progress& progress)
      : lake_(lake), tables_(tables), problems_(problems), options_(options), progress_(progress) {}

  Status add(const InputRecording& recording) {
    recording_ = &recording.info;
    taken_ = {};
    TR_ASSIGN(history_, History::read(lake_, *recording_));
    for (const InputPart& part : recording.parts) TR_TRY(add_part(part));
    while (!waiting_.empty()) TR_TRY(stage_file(waiting_.begin()));
    // A block's damage may have cost rows that a sound copy of the file would bring.
    const bool is_damaged =
        std::ranges::count(problems_.list(), Problem::Kind::damaged_bytes, &Problem::kind) > 0;
    for (const auto& [file, chunks] : recording.parts) {
      if (file.is_finished && !file.open_line_has_writer && !is_damaged)
        history_.whole_files.insert(mark_of(file));
    }
    return commit();
  }

  const ExportReport& report() const { return report_; }

 private:
  struct Partition {
    std::string topic;
    int64_t day = 0;

    auto operator<=>(const Partition&) const = default;
  };
  struct Waiting {
    std::vector<Batch> batches;
    mcap::IdentitySet identities;
    Time first = max_time;
    size_t bytes = 0;
  };
  using Place = std::map<Partition, Waiting>::iterator;

  uint64_t mark_of(const InputFacts& file) const {
    std::string text = to_hex(file.key);
    for (const std::string& topic : options_.topics) append(text, " ", topic.size(), ":", topic);
    return mcap::stable_hash(text);
  }

  Status add_part(const InputPart& part) {
    if (history_.whole_files.contains(mark_of(part.file))) {
      progress_.done += part.chunks.size();
      return {};
    }
    TR_TRY(recognise_growth(part, history_));
    Tips tips;
    for (const store::ChunkPtr& chunk : part.chunks) {
      TR_TRY(check_running(options_.stop));
      ++progress_.done;
      if (!options_.topics.empty() && !options_.topics.contains(chunk->topic())) continue;
      TR_ASSIGN(const auto loaded, IdentifiedRows::load(*chunk, part.file));
      if (part.file.may_grow) note_tips(loaded, part.file, tips);
      TR_TRY(add_rows(loaded, part.file));
      TR_TRY(make_room());
    }
    return {};
  }

  void note_tips(const IdentifiedRows& loaded, const InputFacts& file, Tips& so_far) {
    loaded.advance(so_far, file);
    for (const uint64_t source : loaded.placed_sources) {
      const auto seen = so_far.find(source);
      if (seen == so_far.end()) continue;
      Tip& noted = history_.growing_files[file.key][source];
      if (seen->second.ordinal >= noted.ordinal) noted = seen->second;
    }
  }

  Status add_rows(const IdentifiedRows& loaded, const InputFacts& file) {
    const std::span<const store::Row> rows = loaded.rows->rows();
    std::map<int64_t, std::vector<uint32_t>> new_by_day;
    for (uint32_t row = 0; row < rows.size(); ++row) {
      const mcap::Identity& identity = loaded.identities[row];
      if (file.open_line_has_writer && identity == file.open_line) continue;
      if (!history_.exported.contains(identity) && taken_.insert(identity))
        new_by_day[day_of(rows[row].log_time)].push_back(row);
    }
    for (const auto& [day, indexes] : new_by_day) {
      const auto chosen =
          indexes.size() == rows.size() ? loaded.rows : store::select_rows(loaded.rows, indexes);
      TR_ASSIGN(Batch batch, Batch::decode(*loaded.chunk, *chosen, *recording_));
      Waiting& waiting = waiting_[{loaded.chunk->topic(), day}];
      for (const uint32_t row : indexes) waiting.identities.insert(loaded.identities[row]);
      waiting.first = std::min(waiting.first, rows[indexes.front()].log_time);
      const size_t bytes = batch.bytes();
      waiting.bytes += bytes;
      waiting_bytes_ += bytes;
      waiting.batches.push_back(std::move(batch));
    }
    return {};
  }

  Status make_room() {
    while (waiting_bytes_ > buffer_bytes(options_.memory_limit)) {
      const auto size_of = [](const auto& entry) { return entry.second.bytes; };
      TR_TRY(stage_file(std::ranges::max_element(waiting_, {}, size_of)));
      TR_TRY(commit());
    }
    return {};
  }

  Status stage_file(Place place) {
    TR_TRY(check_running(options_.stop));
    const auto node = waiting_.extract(place);
    const auto& [topic, day] = node.key();
    Waiting& waiting = node.mapped();
    waiting_bytes_ -= waiting.bytes;
    TR_ASSIGN(const std::string folder, partition_folder(topic, *recording_, day));
    TR_ASSIGN(const Table* table, fit_table(topic, waiting.batches));

    std::vector<sql::ParquetWriter::Batch> arranged;
    for (Batch& batch : waiting.batches) {
      report_.messages += batch.length();
      TR_ASSIGN(arranged.emplace_back(), table->arrange(std::exchange(batch, {})));
    }
    const std::string path = lake_.stage(concat(folder, "/", file_name(waiting)));
    TR_TRY(writer_.write(table->stored(), arranged, path));
    history_.exported.insert(waiting.identities);
    ++report_.files;
    std::error_code error;
    report_.bytes += fs::file_size(path, error);
    return error ? os_error("cannot examine", path, error) : Status();
  }

  /// Such as "083000-1f0c5a9e2b7d4c68.parquet": its first row's time of day, and a hash of what no
  /// other file has.
  std::string file_name(const Waiting& waiting) const {
    std::string clock = format_timestamp(waiting.first);
    clock = clock.substr(clock.find('T') + 1, 8);
    std::erase(clock, ':');
    const auto [stream, first, last] = waiting.identities.ranges().front();
    const std::string own =
        concat(stream.writer, " ", stream.channel, " ", first, " ", recording_->id);
    return concat(clock, "-", to_hex(mcap::stable_hash(own)), ".parquet");
  }

  /// The topic's table, changed as the batches need.
  Result<const Table*> fit_table(const std::string& topic, const std::vector<Batch>& batches) {
    Table fitted = tables_.by_topic.contains(topic) ? tables_.by_topic[topic] : Table();
    const Table::Change change = fitted.include(batches);
    for (const Table::Entry& column : change.added) {
      const bool is_own =
          column.key.kind == ColumnKey::Kind::extra || topic.starts_with("/tailrace/");
      if (column.name == column.key.name || is_own) continue;
      options_.on_notice(concat(topic, ": ", column.key.name, " is exported as ", column.name));
    }
    // Files that are staged are of the old types, and must be in place to be rewritten.
    if (!change.retyped.empty()) TR_TRY(commit());
    Table& table = tables_.find_or_add(topic);
    fitted.name = table.name;
    table = std::move(fitted);
    if (!change.retyped.empty()) TR_TRY(retype_files(topic, change.retyped));
    return &table;
  }

  /// Trino reads a file only if its columns have the table's types.
  Status retype_files(const std::string& topic, const Fields& columns) {
    options_.on_notice(concat(topic, ": a column needs a wider type, so its files are rewritten"));
    const fs::path folder = lake_.root() / topic_folder(topic);
    std::error_code error;
    if (!fs::exists(folder, error) && !error) return {};
    for (fs::recursive_directory_iterator at(folder, error), end; at != end; at.increment(error)) {
      TR_TRY(check_running(options_.stop));
      const fs::path& path = at->path();
      if (path.extension() != ".parquet") continue;
      const bool is_file = at->is_regular_file(error);
      if (error) break;
      if (is_file)
        TR_TRY(writer_.convert(path, columns, lake_.stage(path.lexically_relative(lake_.root()))));
    }
    return error ? os_error("cannot list", folder, error) : Status();
  }

  Status commit() {
    TR_TRY(history_.stage(lake_, *recording_));
    TR_TRY(tables_.stage(lake_));
    return lake_.commit();
  }

  Lake& lake_;
  Tables& tables_;
  const Problems& problems_;
  const ExportOptions& options_;
  Progress& progress_;
  sql::ParquetWriter writer_;
  ExportReport report_;

  // Of the recording at hand.
  const RecordingInfo* recording_ = nullptr;
  History history_;
  mcap::IdentitySet taken_;  ///< By this export, whether they still wait or not.
  std::map<Partition, Waiting> waiting_;
  size_t waiting_bytes_ = 0;
};

Status export_into(Lake& lake, const std::vector<InputRecording>& recordings, Exporter& exporter,
                   const Tables& tables, const ExportOptions& options) {
  for (const InputRecording& recording : recordings) {
    const uint64_t before = exporter.report().messages;
    TR_TRY(exporter.add(recording));
    if (exporter.report().messages > before && !robot_of(recording.info)) {
      options.on_notice(concat(recording.info.id, " has no label robot, so its robot is null: ",
                               "--label robot=NAME gives one"));
    }
  }
  TR_TRY(tables.stage(lake));
  return lake.commit();
}

}  // namespace

Result<ExportReport> export_parquet(source::Sources& sources, const Problems& problems,
                                    const ExportOptions& options, Progress& progress) {
  TR_ASSIGN(const auto recordings, read_input(sources, options.topics, options.stop));
  const auto on_wait = [&] {
    options.on_notice("waiting for another export to " + options.folder);
  };
  TR_ASSIGN(Lake lake, Lake::open(options.folder, options.stop, on_wait));
  TR_ASSIGN(Tables tables, Tables::read(lake));
  if (!options.trino_location.empty()) tables.trino_location = options.trino_location;
  if (!options.trino_schema.empty()) tables.trino_schema = options.trino_schema;

  uint64_t chunks = 0;
  for (const InputRecording& recording : recordings) {
    for (const InputPart& part : recording.parts) chunks += part.chunks.size();
  }
  progress.begin("Exporting", chunks);
  Exporter exporter(lake, tables, problems, options, progress);
  const Status status = export_into(lake, recordings, exporter, tables, options);
  lake.discard();
  TR_TRY(status);
  return exporter.report();
}

}  // namespace tailrace::engine
