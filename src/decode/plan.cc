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
    if (schema_encoding != "ros2msg") return unsupported_schema(format, "ros2msg");
    return with_context(compile_cdr(name, schema));
  }
  if (encoding == "ros1") {
    if (schema_encoding != "ros1msg") return unsupported_schema(format, "ros1msg");
    return with_context(compile_ros1(name, schema));
  }
  if (encoding == "protobuf") {
    if (schema_encoding != "protobuf") return unsupported_schema(format, "a FileDescriptorSet");
    return with_context(compile_protobuf(name, schema));
  }
  // JSON describes itself, so a schema in another language is no obstacle.
  if (encoding == "json")
    return with_context(compile_json(schema_encoding == "jsonschema" ? schema : ""));
  return unsupported("the message encoding '", printable(encoding), "' is not supported");
}

}  // namespace tailrace::decode
