#pragma once

#include "server/route.h"
#include "views/pieces.h"

// For the routes that read several topics of one recording.
namespace tailrace::server {

/// What the body's `recording`, `topics` and `timeline` name.
Result<views::RowSource> read_source(const Call& call, size_t most_topics);

/// Writes `gone`: the `start` and `end` of the collected rows, or null.
void write_gone(JsonWriter& json, TimeRange collected);

}  // namespace tailrace::server
