#include "archetypes/entity.h"

#include <arrow/type.h>

#include <algorithm>
#include <numeric>

namespace tailrace::archetypes {

std::string Entity::frame() const {
  const std::string named = state_["CoordinateFrame:frame"].text();
  return named.empty() ? own_frame() : named;
}

std::string Entity::own_frame() const { return "tf#" + state_.channel->topic; }

std::string Entity::parent_frame() const {
  const std::string& path = state_.channel->topic;
  size_t parent_end = 1;
  for (size_t i = 1; i < path.size(); ++i) {
    if (path[i] == '/') parent_end = i;
    if (path[i] == '\\') ++i;
  }
  return "tf#" + path.substr(0, parent_end);
}

Result<Entity::PlanPtr> Entity::compile(const Schema& schema) {
  return decode::compile({"protobuf", schema.name, schema.encoding, schema.data});
}

Converted Entity::decode(const decode::Plan& plan, Bytes payload) const {
  std::vector<int> all(plan.fields().size());
  std::iota(all.begin(), all.end(), 0);
  TR_ASSIGN(const decode::Decoded decoded, plan.decode({&payload, 1}, all));
  if (!decoded.failures.empty()) return damaged(decoded.failures.front().reason);
  store::Latest message{.time = state_.time, .channel = state_.channel};
  for (const int i : all) message.values.push_back({plan.fields()[i]->name(), decoded.columns[i]});
  return message;
}

columns::Cell element_or_last(const columns::Cell& list, int64_t index) {
  const auto [column, first, count] = list.elements();
  return count == 0 ? columns::Cell() : columns::Cell(*column, first + std::min(index, count - 1));
}

}  // namespace tailrace::archetypes
