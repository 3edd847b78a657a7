#include "source/rrd/batch.h"

#include <arrow/array.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <map>

#include "base/utf8.h"
#include "columns/buffer.h"
#include "mcap/profile.h"
#include "source/rrd/budget.h"
#include "source/rrd/components.h"
#include "source/rrd/plain_columns.h"

namespace tailrace::source::rrd {
namespace {

using columns::Cell;

/// As in tailrace.Scalars.
constexpr std::string_view only_scalar_field = "value";

Status invalid_arrow(const arrow::Status& status) {
  constexpr size_t longest_reason = 200;
  return damaged("a chunk's Arrow data is invalid: ",
                 printable(valid_utf8(status.message().substr(0, longest_reason))));
}

Result<std::shared_ptr<arrow::RecordBatch>> read_ipc(Buffer stream) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  options.memory_pool = Budget::pool();
  options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
  const auto reader = arrow::ipc::RecordBatchStreamReader::Open(
      std::make_shared<arrow::io::BufferReader>(columns::to_arrow(std::move(stream))), options);
  if (!reader.ok()) return invalid_arrow(reader.status());
  const auto batch = (*reader)->Next();
  if (!batch.ok()) return invalid_arrow(batch.status());
  if (!*batch) return damaged("a chunk has a schema and no rows");
  if (const auto valid = (*batch)->ValidateFull(); !valid.ok()) return invalid_arrow(valid);
  return *batch;
}

/// Each is a time and a count, both big-endian.
Result<std::vector<store::Row>> read_row_ids(const arrow::Array& array, uint64_t arrival) {
  if (!array.type()->Equals(arrow::FixedSizeBinaryType(16)) || array.null_count() > 0)
    return damaged("a chunk's row ids are not 16 bytes each");
  const auto& ids = static_cast<const arrow::FixedSizeBinaryArray&>(array);
  std::vector<store::Row> rows;
  rows.reserve(ids.length());
  for (int64_t row = 0; row < ids.length(); ++row) {
    const auto* id = reinterpret_cast<const std::byte*>(ids.GetValue(row));
    const auto time =
        static_cast<Time>(std::min<uint64_t>(__builtin_bswap64(load<uint64_t>(id)), max_time));
    rows.push_back({.id = {time, __builtin_bswap64(load<uint64_t>(id + 8))},
                    .log_time = time,
                    .arrival = arrival++});
  }
  return rows;
}

Result<Table::Timeline> read_timeline(const arrow::Field& field, const arrow::Array& array) {
  Table::Timeline timeline{rerun_metadata(field.metadata().get(), "index_name")};
  if (timeline.name.empty()) timeline.name = valid_utf8(field.name());
  // Ours is read from a message's header.
  if (timeline.name == header_stamp_timeline) timeline.name += "_1";
  const arrow::DataType& type = *array.type();
  if (type.id() == arrow::Type::TIMESTAMP &&
      static_cast<const arrow::TimestampType&>(type).unit() == arrow::TimeUnit::NANO) {
    timeline.kind = TimelineKind::timestamp;
  } else if (type.Equals(arrow::duration(arrow::TimeUnit::NANO))) {
    timeline.kind = TimelineKind::duration;
  } else if (type.id() != arrow::Type::INT64) {
    return damaged("the timeline \"", printable(timeline.name),
                   "\" counts neither steps nor nanoseconds");
  }
  timeline.times.resize(array.length());
  for (int64_t row = 0; row < array.length(); ++row) {
    if (array.IsValid(row)) timeline.times[row] = array.data()->GetValues<Time>(1)[row];
  }
  return timeline;
}

/// Moves a timeline that every row of ours is on into the rows. Others get their log time.
void take_built_in(Table& table, std::string_view name, Time store::Row::* member) {
  const auto found = std::ranges::find(table.timelines, name, &Table::Timeline::name);
  for (size_t i = 0; i < table.rows.size(); ++i) {
    store::Row& row = table.rows[i];
    row.*member =
        found == table.timelines.end() ? row.log_time : found->times[i].value_or(row.log_time);
  }
  std::erase_if(table.timelines, [&](const auto& timeline) { return timeline.name == name; });
}

class Converter {
 public:
  explicit Converter(Budget& budget) : budget_(budget) {}

  Result<Batch> convert(const arrow::RecordBatch& records, uint64_t first_arrival) && {
    batch_.id = rerun_metadata(records.schema()->metadata().get(), "id");
    batch_.entity = entity_of(*records.schema());
    batch_.row_count = records.num_rows();
    if (batch_.entity.empty()) return damaged("a chunk names no entity");
    if (batch_.row_count > UINT32_MAX) return damaged("a chunk claims too many rows");
    TR_TRY(read_columns(records, first_arrival));
    all_.is_static = all_.timelines.empty();
    take_built_in(all_, log_time_timeline, &store::Row::log_time);
    take_built_in(all_, publish_time_timeline, &store::Row::publish_time);
    if (const auto clears = components_.extract(std::string(clear_component)))
      add_clears(*clears.mapped());
    for (const auto& [name, batches] : components_) TR_TRY(add_component(name, batches));
    if (all_.is_static) key_by_child_frame();
    TR_ASSIGN(std::vector<uint32_t> writing, mark_written());
    const Selection selection{&all_, std::move(writing)};
    TR_ASSIGN(batch_.table, join({&selection, 1}));
    return std::move(batch_);
  }

 private:
  Status read_columns(const arrow::RecordBatch& records, uint64_t first_arrival) {
    std::vector<int> components;
    for (int i = 0; i < records.num_columns(); ++i) {
      const arrow::Field& field = *records.schema()->field(i);
      const std::string kind = rerun_metadata(field.metadata().get(), "kind");
      if (kind == "control" || kind == "row_id") {
        TR_TRY(budget_.charge(batch_.row_count, sizeof(store::Row)));
        TR_ASSIGN(all_.rows, read_row_ids(*records.column(i), first_arrival));
      } else if (kind == "index" || kind == "time") {
        TR_TRY(budget_.charge(batch_.row_count, sizeof(std::optional<Time>)));
        TR_ASSIGN(all_.timelines.emplace_back(), read_timeline(field, *records.column(i)));
      } else if (kind.empty() || kind == "data" || kind == "component") {
        components.push_back(i);
      } else {
        return damaged("a column has the unknown kind \"", printable(kind), '"');
      }
    }
    // Their bytes are also what proves the number of rows.
    if (all_.rows.size() != batch_.row_count) return damaged("a chunk has no row ids");
    for (const int i : components) read_component(*records.schema()->field(i), *records.column(i));
    return budget_.status();
  }

  void read_component(const arrow::Field& field, const arrow::Array& array) {
    const std::string name = component_of(field);
    if (name.empty()) return;
    const Result<Column> batches = to_batches(array, budget_);
    if (!batches.ok()) {
      omit(name, "is left out: " + batches.status().message());
    } else if (!components_.emplace(name, *batches).second) {
      omit(name, "is in a chunk twice, and only the first is read");
    }
  }

  void omit(std::string_view component, std::string_view how) {
    batch_.omissions.push_back(printable(valid_utf8(concat(component, ' ', how))));
  }

  void add_clears(const arrow::ArrayData& batches) {
    for (int64_t i = 0; i < batches.length; ++i) {
      const auto [flags, first, count] = Cell(batches, i).elements();
      if (count == 0) continue;
      const store::Row& row = all_.rows[i];
      Clear clear{batch_.entity, Cell(*flags, first).number().value_or(0) != 0, row.id};
      clear.id.position = UINT64_MAX;  // It also hides what its own row writes.
      if (!all_.is_static) {
        clear.times.emplace(log_time_timeline, row.log_time);
        clear.times.emplace(publish_time_timeline, row.publish_time);
      }
      for (const auto& [name, kind, times] : all_.timelines) {
        if (const std::optional<Time>& time = times[i]) clear.times.emplace(name, *time);
      }
      batch_.clears.push_back(std::move(clear));
    }
  }

  Status add_component(const std::string& name, const Column& batches) {
    if (is_single(name)) {
      TR_ASSIGN(Column instances, to_instances(*batches, Surplus::take_first, budget_));
      add_field(name, std::move(instances), batches);
      for (int64_t row = 0; row < batches->length; ++row) {
        if (Cell(*batches, row).elements().count <= 1) continue;
        omit(name, "has several values in a row, and only the first is read");
        break;
      }
      return {};
    }
    add_field(name, batches, batches);
    if (name == scalars_component && !components_.contains(std::string(only_scalar_field))) {
      TR_ASSIGN(Column instances, to_instances(*batches, Surplus::give_null, budget_));
      add_field(std::string(only_scalar_field), std::move(instances), batches);
    }
    return {};
  }

  void add_field(const std::string& name, Column column, const Column& batches) {
    all_.fields.push_back(arrow::field(name, column->type));
    all_.columns.push_back(std::move(column));
    sources_.push_back(batches);
  }

  /// One entity may hold the static transforms of a whole robot, which must not replace each other.
  void key_by_child_frame() {
    const std::optional<int> field = columns::find_field(all_.fields, "Transform3D:child_frame");
    if (!field) return;
    for (int64_t row = 0; row < std::ssize(all_.rows); ++row)
      all_.rows[row].key = mcap::hash_key(to_text(Cell(*all_.columns[*field], row).bytes()));
  }

  /// Returns the rows that write something.
  Result<std::vector<uint32_t>> mark_written() {
    std::vector<uint32_t> writing;
    store::FieldNames written;
    uint64_t position = 0;
    for (uint32_t i = 0; i < all_.rows.size(); ++i) {
      store::Row& row = all_.rows[i];
      const auto is_as_before = [&](const Column& c) { return c->IsNull(i) == c->IsNull(i - 1); };
      if (i > 0 && std::ranges::all_of(sources_, is_as_before)) {
        row.written = all_.rows[i - 1].written;
      } else {
        written.clear();
        for (size_t field = 0; field < sources_.size(); ++field) {
          if (sources_[field]->IsValid(i)) written.push_back(all_.fields[field]->name());
        }
        const std::string names = tailrace::join(written, "\n");
        if (!all_.field_sets.contains(written))
          TR_TRY(budget_.charge(names.size() + written.size() * sizeof(std::string)));
        all_.set_written(row, written);
        position = crc32(to_bytes(names));
      }
      // Rerun may split a row's components over several chunks, and the parts must not tie.
      row.id.position = position;
      if (!written.empty()) writing.push_back(i);
    }
    return writing;
  }

  Budget& budget_;
  Batch batch_;
  Table all_;
  std::map<std::string, Column> components_;  ///< As batches.
  std::vector<Column> sources_;               ///< For each field, the batches that it is made of.
};

}  // namespace

Result<Batch> read_batch(const Frame& frame, uint64_t first_arrival) {
  TR_ASSIGN(Buffer stream, unpack_payload(frame));
  Budget budget(stream.size());
  const auto records = read_ipc(std::move(stream));
  TR_TRY(budget.status());
  TR_TRY(records.status());
  return Converter(budget).convert(**records, first_arrival);
}

}  // namespace tailrace::source::rrd
