#pragma once

#include <memory>
#include <string_view>

#include "decode/plan.h"

/// compile(), for each encoding. An error's message speaks of the schema as "it".
namespace tailrace::decode {

using PlanResult = Result<std::shared_ptr<const Plan>>;

PlanResult compile_cdr(std::string_view name, std::string_view ros2msg);
PlanResult compile_ros2idl(std::string_view name, std::string_view ros2idl);
PlanResult compile_omgidl(std::string_view name, std::string_view omgidl);
PlanResult compile_ros1(std::string_view name, std::string_view ros1msg);
PlanResult compile_protobuf(std::string_view name, std::string_view descriptor_set);
PlanResult compile_flatbuffer(std::string_view name, std::string_view bfbs);

// `schema` is a JSON Schema, or empty.
PlanResult compile_json(std::string_view schema);
PlanResult compile_cbor(std::string_view schema);
PlanResult compile_msgpack(std::string_view schema);

}  // namespace tailrace::decode
