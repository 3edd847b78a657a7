#include "decode/plan.h"

#include "base/errors.h"
#include "decode/encodings.h"

namespace tailrace::decode {
namespace {

Status unsupported_schema(const Format& format, std::string_view needed) {
  if (format.schema_encoding.empty()) {
    return unsupported(format.message_encoding, " messages cannot be decoded without a schema");
  }
  return unsupported("the schema encoding '", printable(format.schema_encoding),
                     "' is not supported: ", format.message_encoding, " messages need ", needed);
}

}  // namespace

Result<std::shared_ptr<const Plan>> compile(const Format& format) {
  const auto& [encoding, name, schema_encoding, schema] = format;
  const auto with_context = [&](PlanResult plan) -> PlanResult {
    if (plan.ok()) return plan;
    return within(concat("cannot use the schema '", printable(format.schema_name), "'"),
                  plan.status());
  };
  if (encoding == "cdr") {
    if (schema_encoding == "ros2msg") return with_context(compile_cdr(name, schema));
    if (schema_encoding == "ros2idl") return with_context(compile_ros2idl(name, schema));
    if (schema_encoding == "omgidl") return with_context(compile_omgidl(name, schema));
    return unsupported_schema(format, "ros2msg, ros2idl or omgidl");
  }
  if (encoding == "ros1") {
    if (schema_encoding != "ros1msg") return unsupported_schema(format, "ros1msg");
    return with_context(compile_ros1(name, schema));
  }
  if (encoding == "protobuf") {
    if (schema_encoding != "protobuf") return unsupported_schema(format, "a FileDescriptorSet");
    return with_context(compile_protobuf(name, schema));
  }
  if (encoding == "flatbuffer") {
    if (schema_encoding != "flatbuffer") return unsupported_schema(format, "a .bfbs schema");
    return with_context(compile_flatbuffer(name, schema));
  }
  // The others describe themselves, so a schema in another language is no obstacle.
  const auto json_schema = schema_encoding == "jsonschema" ? schema : std::string_view();
  if (encoding == "json") return with_context(compile_json(json_schema));
  if (encoding == "cbor") return with_context(compile_cbor(json_schema));
  if (encoding == "msgpack") return with_context(compile_msgpack(json_schema));
  return unsupported("the message encoding '", printable(encoding), "' is not supported");
}

}  // namespace tailrace::decode
