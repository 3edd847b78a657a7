#pragma once

#include <string_view>

#include "tailrace/sink.h"

namespace tailrace::detail {

/// Whether a sink with these options takes the topic.
bool accepts(const SinkOptions& content, std::string_view topic);

}  // namespace tailrace::detail
