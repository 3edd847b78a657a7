#include "native/outgoing.h"

#include "native/classes.h"
#include "native/json.h"

namespace tailrace::python {
namespace {

/// Passed from one JSON message to the next, under the GIL, to save an allocation.
std::string& spare_text() {
  static auto* const text = new std::string;
  return *text;
}
constexpr size_t max_spare_bytes = size_t{1} << 20;

/// Unlike text, a dict is JSON whatever its channel declares.
const detail::MessageType* dict_type() {
  static const auto* const type = new detail::MessageType{.encoding = "json"};
  return type;
}

nb::object serialize_protobuf(nb::handle message) {
  static const nb::handle is_initialized = PyUnicode_InternFromString("IsInitialized");
  static const nb::handle serialize = PyUnicode_InternFromString("SerializePartialToString");
  if (call(attribute(message, is_initialized)).is(Py_False)) {
    const nb::object missing = call(message.attr("FindInitializationErrors"));
    raise_value_error("message lacks required fields: ", join(to_texts(missing, "fields"), ", "));
  }
  return call(attribute(message, serialize));
}

}  // namespace

Outgoing::Outgoing(nb::handle message) {
  const ClassInfo& info = class_of(message);
  switch (info.form) {
    case Form::builtin:
      info.read_builtin(message, loans_, builtin_);
      payload_ = std::visit([](const auto& value) { return detail::payload_of(value); }, builtin_);
      break;
    case Form::mapping: set_json(message, Shape::any, dict_type()); break;
    case Form::dataclass: {
      const ClassInfo& described = describe(message);
      set_json(message, described.shape, described.message_type);
      break;
    }
    case Form::protobuf:
      set_encoded(loans_.bytes(serialize_protobuf(message), "message"),
                  describe(message).message_type);
      break;
    case Form::text:
      set_encoded(bytes_of(loans_.text(message, "message")), detail::type_of<std::string_view>());
      break;
    case Form::bytes:
      set_encoded(loans_.bytes(message, "message"), detail::type_of<decltype(encoded_)>());
      break;
    default:
      refuse_type(message, "message",
                  "a type such as Scalars or Tensor, a dict, a dataclass, a protobuf message, str "
                  "or bytes");
  }
}

Outgoing::~Outgoing() {
  if (!json_.empty() && json_.capacity() <= max_spare_bytes) spare_text().swap(json_);
}

void Outgoing::set_json(nb::handle message, const Shape& shape, const detail::MessageType* type) {
  json_.swap(spare_text());
  json_.clear();
  append_json(json_, message, shape);
  set_encoded(bytes_of(json_), type);
}

void Outgoing::set_encoded(std::span<const std::byte> encoded, const detail::MessageType* type) {
  encoded_ = encoded;
  payload_ = detail::payload_of(encoded_);
  payload_.type = type;
}

}  // namespace tailrace::python
