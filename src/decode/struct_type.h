#pragma once

#include <arrow/type.h>

#include <set>
#include <string_view>

#include "base/errors.h"
#include "decode/excerpt.h"

namespace tailrace::decode {

/// Gives `node` the struct type that its members make, and adds their costs to its own. `name` is
/// for the error if two of them share a name.
Status set_struct_type(std::string_view name, auto& node) {
  std::set<std::string_view> names;
  arrow::FieldVector fields;
  for (const auto& member : node.members) {
    if (!names.insert(member.name).second) {
      return damaged(excerpt(name), " has two fields named ", excerpt(member.name));
    }
    fields.push_back(arrow::field(member.name, member.type));
    node.cost += member.cost;
  }
  node.type = arrow::struct_(fields);
  return {};
}

}  // namespace tailrace::decode
