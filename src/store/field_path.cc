#include "store/field_path.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "columns/numbers.h"
#include "store/rows.h"

namespace tailrace::store {
namespace {

std::optional<std::string> find_number(const arrow::DataType& parent,
                                       std::span<const std::string_view> spellings) {
  for (const std::string_view name : spellings) {
    const std::optional<int> index = find_field(parent.fields(), name);
    if (index && columns::visit_number_type(parent.field(*index)->type()->id(), [](auto) {})) {
      return std::string(name);
    }
  }
  return std::nullopt;
}

}  // namespace

NumberReader::NumberReader(const arrow::ArrayData& column, std::span<const PathStep> path)
    : leaf_(&column) {
  for (const PathStep& step : path) {
    std::optional<int> child;
    if (const auto* name = std::get_if<std::string>(&step)) {
      if (leaf_->type->id() == arrow::Type::STRUCT)
        child = find_field(leaf_->type->fields(), *name);
      hops_.push_back({leaf_, std::nullopt});
    } else {
      if (leaf_->type->id() == arrow::Type::LIST) child = 0;
      hops_.push_back({leaf_, std::get<int64_t>(step)});
    }
    if (!child) {
      leaf_ = nullptr;
      return;
    }
    leaf_ = leaf_->child_data[*child].get();
  }
}

std::optional<double> NumberReader::at(int64_t row) const {
  if (leaf_ == nullptr) return std::nullopt;
  for (const auto& [parent, element] : hops_) {
    if (parent->IsNull(row)) return std::nullopt;
    if (element) {
      const auto* offsets = parent->GetValues<int32_t>(1);
      if (*element < 0 || *element >= offsets[row + 1] - offsets[row]) return std::nullopt;
      row = offsets[row] + *element;
    } else {
      row += parent->offset;
    }
  }
  if (leaf_->IsNull(row)) return std::nullopt;
  if (leaf_->type->id() == arrow::Type::BOOL) {
    return arrow::bit_util::GetBit(leaf_->buffers[1]->data(), leaf_->offset + row) ? 1 : 0;
  }
  std::optional<double> value;
  columns::visit_number_type(leaf_->type->id(), [&]<typename T>(T) {
    value = static_cast<double>(leaf_->GetValues<T>(1)[row]);
  });
  return value;
}

std::optional<StampPaths> find_stamp(const arrow::DataType& type) {
  const std::optional<int> index = find_field(type.fields(), "stamp");
  if (!index) return std::nullopt;
  const arrow::DataType& stamp = *type.field(*index)->type();
  const auto seconds = find_number(stamp, seconds_names);
  const auto nanos = find_number(stamp, nanos_names);
  if (!seconds || !nanos) return std::nullopt;
  return StampPaths{{"stamp", *seconds}, {"stamp", *nanos}};
}

}  // namespace tailrace::store
