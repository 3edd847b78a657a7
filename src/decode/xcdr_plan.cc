#include "decode/xcdr_plan.h"

#include <arrow/type.h>

#include "decode/encodings.h"
#include "decode/idl_schema.h"
#include "decode/xcdr_reader.h"

namespace tailrace::decode::xcdr {

const Fields& XcdrPlan::fields() const { return root_.type->fields(); }

Result<Decoded> XcdrPlan::decode(std::span<const Bytes> payloads,
                                 std::span<const int> wanted) const {
  TR_ASSIGN(Batch batch, Batch::open(fields(), payloads, wanted));
  const std::vector<Builder*> columns = columns_of(batch);
  return batch.run(root_.cost, [&](Bytes payload) { return read(payload, columns, batch.walk()); });
}

std::vector<Builder*> XcdrPlan::columns_of(Batch& batch) const {
  std::vector<Builder*> columns(root_.members.size());
  for (size_t i = 0; i < columns.size(); ++i) columns[i] = batch.column(i);
  return columns;
}

bool XcdrPlan::read(Bytes payload, std::span<Builder* const> columns, Walk& walk) const {
  if (payload.size() < header_size) return walk.fail("the message is too short for a CDR header");
  const uint64_t kind = load_unsigned(payload.first(2), std::endian::big);
  const std::optional<Encapsulation> header = Encapsulation::of(kind);
  if (!header) return walk.fail("the message has encapsulation kind ", kind, ", which is not CDR");

  const auto any_column = std::ranges::find_if(columns, [](Builder* c) { return c != nullptr; });
  const size_t rows = any_column == columns.end() ? 0 : (*any_column)->length();
  uint64_t reached = 0;
  const auto read_as = [&](const Dialect& dialect, bool is_exact) {
    walk.begin(payload.size());
    Stream in(payload.subspan(header_size), *header, dialect, is_exact, walk);
    if (read_message(root_, in, columns)) return true;
    reached = in.position();
    for (Builder* column : columns) {
      if (column) column->truncate(rows);
    }
    return false;
  };
  const std::vector<Dialect>& dialects = dialects_.of(*header);
  if (dialects.size() == 1) return read_as(dialects[0], /*is_exact=*/false);

  // Where writers differ, the dialect is the first that accounts for every byte.
  const Dialect* best = dialects.data();
  uint64_t furthest = 0;
  for (const Dialect& dialect : dialects) {
    if (read_as(dialect, /*is_exact=*/true)) return true;
    if (reached > furthest) best = &dialect;
    furthest = std::max(furthest, reached);
  }
  if (read_as(dialects[0], /*is_exact=*/false)) return true;
  // The dialect that got furthest is the likeliest to tell what is wrong.
  return reached < furthest && read_as(*best, /*is_exact=*/true);
}

}  // namespace tailrace::decode::xcdr

namespace tailrace::decode {

PlanResult compile_omgidl(std::string_view name, std::string_view omgidl) {
  TR_ASSIGN(xcdr::Node root, idl::parse_schema(name, omgidl));
  return std::make_shared<const xcdr::XcdrPlan>(std::move(root));
}

}  // namespace tailrace::decode
