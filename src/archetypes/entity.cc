#include "archetypes/entity.h"

#include <arrow/type.h>

#include <algorithm>
#include <numeric>

namespace tailrace::archetypes {

std::string Entity::frame() const {
  const std::string named = state_["CoordinateFrame:frame"].text();
  return named.empty() ? "tf#" + state_.channel->topic : named;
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
