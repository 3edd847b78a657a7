#pragma once

#include <span>
#include <string>

#include "base/json_writer.h"
#include "engine/engine.h"

/// The engine's answers as JSON, alike for the command line and the server.
namespace tailrace::engine {

/// JavaScript's numbers cannot hold a time in nanoseconds.
enum class TimesAs { numbers, strings };

void write_time(JsonWriter& json, Time time, TimesAs style);

/// The member `collected`, of an object that is open.
void write_collected(JsonWriter& json, std::span<const CollectedSpan> spans, TimesAs style);

/// The members `sources`, `recordings`, `collected` and `problems`.
void write_members(JsonWriter& json, const Overview& overview, TimesAs style);

/// An object of the fields.
void write_values(JsonWriter& json, const store::Latest& latest);

/// One row of a result, as an object.
void write_row(JsonWriter& json, const Fields& fields, std::span<const Column> columns,
               int64_t row);

/// Such as "finished" or "reconnecting". docs/http.md lists them.
std::string_view state_name(const source::FileStatus& file, const Overview& overview);
/// The distinct values of one member of a topic's channels, joined by commas.
std::string list_of(const TopicSummary& topic, const std::string ChannelFormat::* member);

}  // namespace tailrace::engine
