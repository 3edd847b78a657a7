#include "native/python_sink.h"

#include <utility>

#include "native/arguments.h"

namespace tailrace::python {
namespace {

constexpr size_t max_waiting_bytes = size_t{1} << 20;

nb::bytes to_bytes(const auto& data) { return nb::bytes(data.data(), data.size()); }

nb::dict to_dict(const std::map<std::string, std::string>& texts) {
  nb::dict dict;
  for (const auto& [key, value] : texts) dict[to_python(key)] = to_python(value);
  return dict;
}

}  // namespace

Status PythonSink::write(const Message& message) {
  Waiting& copy = waiting_.emplace_back(Waiting{
      .header = {.channel = message.channel,
                 .sequence = message.sequence,
                 .time_ns = message.time_ns,
                 .publish_time_ns = message.publish_time_ns,
                 .is_copy = message.is_copy},
      .data = {message.data.begin(), message.data.end()},
      .fields = {message.fields.begin(), message.fields.end()},
  });
  for (const auto& [name, kind, time] : message.timelines) {
    copy.times.push_back({std::string(name), kind, time});
  }
  waiting_bytes_ += sizeof(Waiting) + message.data.size();
  needs_flush_ = true;
  if (waiting_bytes_ >= max_waiting_bytes) unreported_ = deliver([](nb::handle) {});
  return {};
}

Status PythonSink::attach(const Attachment& attachment) {
  needs_flush_ = true;
  return deliver([&](nb::handle courier) {
    courier.attr("attach")(to_python(attachment.name), to_python(attachment.media_type),
                           to_bytes(attachment.data));
  });
}

Status PythonSink::add_metadata(const Metadata& metadata) {
  needs_flush_ = true;
  return deliver([&](nb::handle courier) {
    courier.attr("add_metadata")(to_python(metadata.name), to_dict(metadata.values));
  });
}

Status PythonSink::flush() {
  if (!std::exchange(needs_flush_, false)) return {};
  return deliver([](nb::handle courier) { courier.attr("flush")(); });
}

Status PythonSink::close() {
  return deliver([&](nb::handle courier) {
    courier_->release();
    courier.attr("close")();
  });
}

Status PythonSink::deliver(const std::function<void(nb::handle)>& next) {
  uint64_t lost = waiting_.size();
  const Status status = courier_->run([&](nb::handle courier) -> Status {
    for (const Waiting& message : waiting_) {
      try {
        if (hand_over(courier, message)) --lost;
      } catch (nb::python_error& interruption) {
        postpone_or_discard(interruption, courier);
      }
    }
    next(courier);
    const nb::object error = courier.attr("take_error")();
    if (error.is_none()) return {};
    return {StatusCode::io_error, std::string(to_text(error, "error"))};
  });
  *lost_ += lost;
  waiting_.clear();
  waiting_bytes_ = 0;
  return unreported_.ok() ? status : std::exchange(unreported_, {});
}

bool PythonSink::hand_over(nb::handle courier, const Waiting& message) {
  const Message& header = message.header;
  const ChannelInfo& channel = *header.channel;
  if (!known_channels_.contains(channel.id)) {
    const auto& [name, encoding, data] = channel.schema;
    courier.attr("add_channel")(
        channel.id, to_python(channel.topic), to_python(channel.encoding),
        nb::make_tuple(to_python(name), to_python(encoding), to_bytes(data)),
        to_dict(channel.metadata), channel.is_static);
    known_channels_.insert(channel.id);
  }
  nb::list times;
  for (const auto& [timeline, kind, time] : message.times) {
    times.append(nb::make_tuple(to_python(timeline), static_cast<int>(kind), time));
  }
  nb::list fields;
  for (const std::string& field : message.fields) fields.append(to_python(field));
  return nb::cast<bool>(courier.attr("write")(channel.id, header.sequence, header.time_ns,
                                              header.publish_time_ns, times, to_bytes(message.data),
                                              fields, header.is_copy));
}

}  // namespace tailrace::python
