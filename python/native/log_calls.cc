#include "native/log_calls.h"

#include <deque>

#include "log/access.h"
#include "native/classes.h"
#include "native/outgoing.h"

namespace tailrace::python {
namespace {

/// Getting the GIL back can take milliseconds, so it is kept for a copy that takes microseconds.
constexpr size_t large_message_bytes = size_t{256} << 10;

constexpr auto timeline_kinds =
    std::to_array<std::string_view>({"sequence", "duration", "timestamp"});

LogOptions log_options(const LogArguments& arguments) {
  return {.time_ns = to_optional(to_int64, arguments.time_ns, "time_ns"),
          .publish_time_ns = to_optional(to_int64, arguments.publish_time_ns, "publish_time_ns"),
          .is_static = to_bool(arguments.is_static, "static"),
          .key = to_optional(to_text, arguments.key, "key").value_or(""),
          .is_keyframe = to_bool(arguments.is_keyframe, "keyframe")};
}

void submit(detail::Inlet& inlet, nb::handle message, const LogOptions& options,
            const FieldList* fields) {
  const Outgoing outgoing(message);
  const auto copy_into_ring = [&] { return inlet.submit(outgoing.payload(), options, fields); };
  check_call(outgoing.size() < large_message_bytes ? copy_into_ring()
                                                   : without_gil(copy_into_ring));
}

/// `values` is an array, or for text a pair of a flat list and the number of values in a row.
FieldColumn to_column(std::string_view field, nb::handle values, Loans& loans) {
  const std::string description = concat("the column \"", printable(field), "\"");
  const Name name = description.c_str();
  if (nb::isinstance<nb::tuple>(values)) {
    return {field, loans.texts(values[0], name), to_optional(to_count, values[1], name)};
  }
  const Buffer& array = loans.array(values, name);
  const ElementType type = array.element_type().value_or(ElementType::uint8);
  const auto per_row =
      array.shape().size() == 2 ? std::optional<size_t>(array.shape()[1]) : std::nullopt;
  return {field, type, array.values().data(), array.values().size() / element_size(type), per_row};
}

std::span<const int64_t> to_times(nb::handle times, Loans& loans) {
  if (times.is_none()) return {};
  return loans.array(times, "times", ElementType::int64).values<int64_t>();
}

}  // namespace

void log(detail::Inlet& inlet, const LogArguments& arguments) {
  const LogOptions options = log_options(arguments);
  if (inlet.is_wanted() || options.is_static) submit(inlet, arguments.message, options, nullptr);
}

void update(detail::Inlet& inlet, const LogArguments& arguments, nb::handle fields) {
  const LogOptions options = log_options(arguments);
  if (!inlet.is_wanted() && !options.is_static) return;
  if (fields.is_none() && class_of(arguments.message).form != Form::mapping) {
    raise_type_error("fields must name what to update, unless message is a dict");
  }
  const nb::tuple given =
      to_tuple(fields.is_none() ? arguments.message : fields, "fields", "a list of str");
  std::vector<std::string_view> names;
  names.reserve(given.size());
  for (const nb::handle name : given) names.push_back(to_text(name, "each of fields"));
  const FieldList list(names);
  submit(inlet, arguments.message, options, &list);
}

void send_columns(const Channel& channel, nb::handle rows, nb::handle time_ns,
                  const nb::list& timelines) {
  Loans loans;
  BatchTimes times{.time_ns = to_times(time_ns, loans)};
  for (const nb::handle timeline : timelines) {
    times.timelines.push_back({.timeline = loans.text(timeline[0], "each key of timelines"),
                               .times = to_times(timeline[2], loans),
                               .kind = to_enum<TimelineKind, timeline_kinds>(timeline[1], "kind")});
  }
  if (nb::isinstance<nb::dict>(rows)) {
    std::vector<FieldColumn> columns;
    for (const auto [field, values] : nb::borrow<nb::dict>(rows)) {
      columns.push_back(to_column(loans.text(field, "each key of rows"), values, loans));
    }
    check_call(without_gil([&] { return channel.send_columns(times, columns); }));
  } else if (channel.has_sinks()) {
    std::deque<Outgoing> messages;
    for (const nb::handle message : nb::cast<nb::list>(rows)) messages.emplace_back(message);
    check_call(without_gil([&] {
      return detail::Access::inlet(channel).submit(
          times, messages.size(), [&](size_t row) { return messages[row].payload(); });
    }));
  }
}

void check_call(const Status& status) {
  if (status.code() == StatusCode::invalid_argument) raise(status);
}

}  // namespace tailrace::python
