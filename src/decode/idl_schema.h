#pragma once

#include <string_view>

#include "decode/xcdr_type.h"
#include "tailrace/status.h"

namespace tailrace::decode::idl {

/// Reads the struct or union `name`, such as "a::B" or "pkg/msg/B", from an omgidl or ros2idl
/// schema.
Result<xcdr::Node> parse_schema(std::string_view name, std::string_view text);

}  // namespace tailrace::decode::idl
