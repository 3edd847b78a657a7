#include "source/lost_definitions.h"

#include "base/text.h"
#include "mcap/definitions.h"

namespace tailrace::source {

ChannelTable::Fallback find_lost_definitions(const Segment& segment, uint64_t offset) {
  // The segment owns the table, and so outlives these.
  const auto finder = std::make_shared<mcap::DefinitionFinder>(segment.file, offset);
  const auto schema = [&segment, finder](uint16_t id) -> std::optional<mcap::Schema> {
    const auto* found = finder->schema(id);
    if (found == nullptr) return std::nullopt;
    if (found->is_from_damage) {
      segment.report_damage(concat("took schema ", id, " from damaged bytes, so it may be wrong"));
    }
    return found->record;
  };
  const auto channel = [&segment, finder](uint16_t id) -> mcap::Channel {
    const auto* found = finder->channel(id);
    if (found == nullptr) {
      const std::string topic = concat("/lost_channel/", id);
      segment.report_damage(
          concat("no channel has the id ", id, ", so its messages are raw bytes on ", topic));
      return {.id = id, .topic = topic, .message_encoding = "application/octet-stream"};
    }
    if (found->is_from_damage) {
      segment.report_damage(concat("took channel ", id, " from damaged bytes, so it may be wrong"));
    }
    return found->record;
  };
  return {schema, channel};
}

}  // namespace tailrace::source
