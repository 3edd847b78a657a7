#pragma once

#include <map>
#include <string>

#include "log/retention.h"
#include "tailrace/sink.h"

namespace tailrace::detail {

/// All that a sink or file gets before its own messages.
struct Backlog {
  struct DatedAttachment {
    Attachment attachment;
    Time log_time = 0;
  };

  Retention messages;
  std::map<std::string, DatedAttachment> attachments;  ///< By name.
  std::map<std::string, Metadata> metadata;
};

}  // namespace tailrace::detail
