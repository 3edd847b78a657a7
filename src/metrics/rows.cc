#include "metrics/rows.h"

namespace tailrace::metrics {

void Rows::make_real(size_t column) {
  headings[column].type = Type::real;
  for (Row& row : rows) {
    if (const auto* whole = std::get_if<int64_t>(&row[column]))
      row[column] = static_cast<double>(*whole);
  }
}

size_t Rows::bytes() const {
  size_t total = sizeof *this + rows.capacity() * sizeof(Row);
  for (const Heading& heading : headings) total += sizeof heading + heading.name.size();
  for (const Row& row : rows) {
    total += row.capacity() * sizeof(Datum);
    for (const Datum& datum : row) {
      if (const auto* text = std::get_if<std::string>(&datum)) total += text->size();
    }
  }
  return total;
}

}  // namespace tailrace::metrics
