#include "tailrace/channel.h"

#include "log/intake.h"

namespace tailrace {
namespace detail {
namespace {

Declaration& declaration_of(Inlet& inlet) { return static_cast<Declaration&>(inlet); }

size_t count_rows(const BatchTimes& times, std::span<const FieldColumn> columns) {
  if (!times.time_ns.empty()) return times.time_ns.size();
  if (!times.timelines.empty()) return times.timelines.front().times.size();
  if (columns.empty()) return 0;
  const size_t values = std::visit(
      [](const auto& held) {
        if constexpr (std::ranges::range<decltype(held)>) {
          return held.size();
        } else {
          return held.count;
        }
      },
      columns.front().values);
  return values / std::max<size_t>(columns.front().values_per_row.value_or(1), 1);
}

struct ColumnRow {
  std::span<const FieldColumn> columns;
  size_t index = 0;
};

Payload payload_of_row(const ColumnRow& row, const MessageType* type) {
  return {.type = type,
          .message = &row,
          .size =
              [](const void* erased, int64_t /*time_ns*/) {
                const auto* at = static_cast<const ColumnRow*>(erased);
                return row_size(at->columns, at->index);
              },
          .write =
              [](const void* erased, int64_t /*time_ns*/, std::span<std::byte> out) {
                const auto* at = static_cast<const ColumnRow*>(erased);
                write_row(at->columns, at->index, out);
              }};
}

}  // namespace

LogStatus Inlet::submit(const Payload& payload, const LogOptions& options,
                        const FieldList* fields) {
  Declaration& channel = declaration_of(*this);
  return LogStatus(channel.intake.log(channel, payload, options, fields));
}

Status Inlet::submit(const BatchTimes& times, size_t rows,
                     const std::function<Payload(size_t)>& row) {
  Declaration& channel = declaration_of(*this);
  return is_wanted() ? channel.intake.log(channel, times, rows, row) : Status();
}

}  // namespace detail

Status Channel::send_columns(const BatchTimes& times,
                             const std::vector<FieldColumn>& columns) const {
  detail::Declaration& channel = detail::declaration_of(*inlet_);
  const size_t rows = detail::count_rows(times, columns);
  if (const Status status = detail::check_columns(columns, rows); !status.ok()) {
    return channel.intake.refuse(channel, status, rows);
  }
  if (!has_sinks()) return {};
  const auto* type = channel.intake.intern({"protobuf", detail::schema_of(columns)});
  detail::ColumnRow row{columns};
  return inlet_->submit(times, rows, [&](size_t index) {
    row.index = index;
    return detail::payload_of_row(row, type);
  });
}

}  // namespace tailrace
