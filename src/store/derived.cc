#include "store/derived.h"

#include <arrow/array/data.h>
#include <arrow/util/byte_size.h>

#include "store/keys.h"

namespace tailrace::store {
namespace {

/// A chunk has few rows this large, so its entries stay quick to search.
constexpr size_t large_row_bytes = size_t{32} << 10;

struct ResidentRow {
  DecodedRow row;

  size_t bytes() const {
    size_t total = 0;
    for (const Column& column : row.columns) {
      if (column) total += arrow::util::TotalBufferSize(*column);
    }
    return total;
  }
};

}  // namespace

Result<DecodedRow> decode_row(const Chunk& chunk, const Rows& rows, uint32_t row) {
  if (rows.rows()[row].payload.size() < large_row_bytes ||
      !is_keyed(known_type(chunk.info().channel->schema_name))) {
    return rows.decode_row(row);
  }
  const auto decode = [&]() -> Result<ResidentRow> {
    TR_ASSIGN(DecodedRow decoded, rows.decode_row(row));
    return ResidentRow{std::move(decoded)};
  };
  TR_ASSIGN(const auto resident, Derived(chunk).get<ResidentRow>(
                                     concat("row ", row, " of ", rows.rows().size()), decode));
  return resident->row;
}

}  // namespace tailrace::store
