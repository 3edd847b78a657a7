#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace tailrace::store {

using FieldNames = std::vector<std::string>;

inline bool has_field(const FieldNames& fields, std::string_view field) {
  return std::ranges::find(fields, field) != fields.end();
}

/// Adds those of `more` that `fields` lacks.
inline void include_fields(FieldNames& fields, const FieldNames& more) {
  for (const std::string& field : more) {
    if (!has_field(fields, field)) fields.push_back(field);
  }
}

/// Numbers the few distinct sets of fields that a chunk's partial rows write. 0 is a whole row.
class FieldSets {
 public:
  size_t add(const FieldNames* written) {
    if (written == nullptr) return 0;
    const size_t index = std::ranges::find(sets_, *written) - sets_.begin();
    if (index == sets_.size()) sets_.push_back(*written);
    return index + 1;
  }
  /// Valid until the next add().
  const FieldNames* at(size_t number) const { return number == 0 ? nullptr : &sets_[number - 1]; }

  FieldNames all() const {
    FieldNames fields;
    for (const FieldNames& set : sets_) include_fields(fields, set);
    return fields;
  }

  size_t bytes() const {
    size_t total = 0;
    for (const FieldNames& set : sets_) total += (2 * set.size() + 1) * sizeof(std::string);
    return total;
  }

 private:
  std::vector<FieldNames> sets_;
};

}  // namespace tailrace::store
