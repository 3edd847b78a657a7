#pragma once

#include <string_view>

#include "tailrace/recording.h"

/// Refuses wrong arguments, with errors that name them.
namespace tailrace::detail {

/// `what` is such as "topic".
Status check_name(std::string_view what, std::string_view name);
Status check_topic(std::string_view topic);
Status check(const ChannelOptions& options);
Status check(const SinkOptions& options);
Status check(const FileOptions& options);
Status check(const Attachment& attachment);
Status check(const Metadata& metadata);

/// Brings what is out of its range into it, and says so.
Status repair(RecordingOptions& options);

}  // namespace tailrace::detail
