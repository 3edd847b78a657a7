#include "views/message.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

namespace tailrace::views {
namespace {

bool is(const columns::Cell& cell, arrow::Type::type type) {
  return !cell.is_null() && cell.column()->type->id() == type;
}

}  // namespace

Status check_decoded(const store::Latest& message) {
  if (!message.undecoded) return {};
  return damaged("the message cannot be decoded: ", message.undecoded->reason);
}

const std::vector<store::ChannelPtr>& channels_of(cache::Scope& scope, const MessageQuery& query) {
  scope.has_topic(query.store, query.topic);  // So that a new channel counts as a change.
  return scope.topic(query.store, {query.topic, "", query.timeline, TimeRange()}).channels;
}

bool is_rerun_entity(cache::Scope& scope, const MessageQuery& query) {
  const std::vector<store::ChannelPtr>& channels = channels_of(scope, query);
  return !channels.empty() && archetypes::is_entity(*channels.front());
}

Result<Bytes> Members::blob(std::string_view name) const {
  if (is(message_[name], arrow::Type::BINARY)) return message_[name].bytes();
  return lacks(name, "bytes");
}

Result<std::string> Members::text(std::string_view name) const {
  if (is(message_[name], arrow::Type::STRING)) return message_[name].text();
  return lacks(name, "text");
}

Result<uint32_t> Members::count(std::string_view name) const {
  const double value = message_[name].number().value_or(-1);
  if (value >= 0 && value <= UINT32_MAX) return static_cast<uint32_t>(value);
  return lacks(name, "count");
}

Result<std::vector<columns::Cell>> Members::list(std::string_view name) const {
  if (is(message_[name], arrow::Type::LIST)) return message_[name].items();
  return lacks(name, "list");
}

std::string Members::frame_id() const {
  const columns::Cell own = message_["frame_id"];
  return (own.is_null() ? message_["header"]["frame_id"] : own).text();
}

Status Members::lacks(std::string_view name, std::string_view type) const {
  const std::string& schema = message_.channel->schema_name;
  return unsupported(schema.empty() ? "a message with no schema" : printable(schema), " is not ",
                     kind_, ": it has no ", type, " named \"", name, '"');
}

}  // namespace tailrace::views
