#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/json/from_string.h>
#include <arrow/result.h>
#include <arrow/type.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "columns/format.h"
#include "columns/unify.h"

namespace tailrace::columns {
namespace {

using arrow::field;
using arrow::list;
using arrow::TimeUnit;

ColumnType record(const Fields& fields) { return arrow::struct_(fields); }

Column column_of(const ColumnType& type, std::string_view json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie()->data();
}

std::string json_of(const Column& column) {
  std::string out;
  JsonWriter json(out);
  json.begin_array();
  for (int64_t row = 0; row < column->length; ++row) write_json(json, *column, row);
  json.end_array();
  return out;
}

/// Also checks that the column is sound Arrow of the type `type`.
std::string checked_json(const Result<Column>& column, const ColumnType& type) {
  if (!column.ok()) return column.status().message();
  EXPECT_EQ(arrow::MakeArray(*column)->ValidateFull().ToString(), "OK");
  EXPECT_EQ((*column)->type->ToString(), type->ToString());
  return json_of(*column);
}

std::string with_sorted_fields(const ColumnType& type) {
  std::vector<std::string> fields;
  for (const auto& member : type->fields()) {
    fields.push_back(member->name() + ":" + with_sorted_fields(member->type()));
  }
  std::ranges::sort(fields);
  return concat(type->name(), "<", join(fields, ","), ">");
}

TEST(Unify, GivesTheNarrowestTypeThatHoldsBoth) {
  const std::vector<std::array<ColumnType, 3>> cases = {
      {arrow::null(), arrow::binary(), arrow::binary()},
      {arrow::int8(), arrow::int32(), arrow::int32()},
      {arrow::uint8(), arrow::int8(), arrow::int16()},
      {arrow::uint16(), arrow::int64(), arrow::int64()},
      {arrow::uint32(), arrow::int32(), arrow::int64()},
      {arrow::uint64(), arrow::int8(), arrow::float64()},
      {arrow::float32(), arrow::int32(), arrow::float64()},
      {arrow::boolean(), arrow::int8(), arrow::utf8()},
      {list(arrow::int8()), arrow::int8(), arrow::utf8()},
      {list(arrow::uint8()), list(arrow::int8()), list(arrow::int16())},
      {record({field("b", arrow::int8())}),
       record({field("a", arrow::utf8()), field("b", arrow::int16())}),
       record({field("b", arrow::int16()), field("a", arrow::utf8())})},
  };
  for (const auto& [a, b, both] : cases) EXPECT_EQ(unify(a, b)->ToString(), both->ToString());
}

TEST(Unify, DoesNotDependOnOrder) {
  const std::vector<ColumnType> types = {
      arrow::null(),
      arrow::boolean(),
      arrow::int8(),
      arrow::int16(),
      arrow::int32(),
      arrow::int64(),
      arrow::uint8(),
      arrow::uint16(),
      arrow::uint32(),
      arrow::uint64(),
      arrow::float32(),
      arrow::float64(),
      arrow::utf8(),
      arrow::binary(),
      list(arrow::null()),
      list(arrow::uint16()),
      list(arrow::int8()),
      list(arrow::float32()),
      record({}),
      record({field("a", arrow::uint8())}),
      record({field("b", arrow::utf8()), field("a", arrow::int8())})};
  for (const auto& a : types) {
    for (const auto& b : types) {
      ASSERT_EQ(with_sorted_fields(unify(a, b)), with_sorted_fields(unify(b, a)));
      for (const auto& c : types) {
        ASSERT_EQ(unify(unify(a, b), c)->ToString(), unify(a, unify(b, c))->ToString());
      }
    }
  }
}

TEST(Unify, ReturnsAnUnchangedTypeAsTheSamePointer) {
  const auto narrow = record({field("a", list(arrow::int8()))});
  const auto wide = record({field("a", list(arrow::int32())), field("b", arrow::utf8())});
  EXPECT_EQ(unify(wide, narrow), wide);
  EXPECT_EQ(unify(narrow, wide), wide);
  EXPECT_EQ(unify(narrow, record({field("a", list(arrow::int8()))})), narrow);
}

TEST(Conform, WidensFillsAndSpellsAnySlice) {
  const Column column = column_of(
      record({field("n", arrow::uint8()), field("xs", list(arrow::int8())),
              field("odd", list(arrow::boolean())), field("none", arrow::null())}),
      R"([[1, [1], [], null], null, [255, [-2, null], [true], null], [null, null, null, null]])");
  const auto type = record({field("new", arrow::utf8()), field("xs", list(arrow::float64())),
                            field("n", arrow::int16()), field("odd", arrow::utf8()),
                            field("none", list(arrow::int8()))});
  const std::vector<std::string> rows = {
      R"({"new":null,"xs":[1],"n":1,"odd":"[]","none":null})", "null",
      R"({"new":null,"xs":[-2,null],"n":255,"odd":"[true]","none":null})",
      R"({"new":null,"xs":null,"n":null,"odd":null,"none":null})"};
  for (size_t offset = 0; offset < rows.size(); ++offset) {
    for (size_t length = 0; offset + length <= rows.size(); ++length) {
      EXPECT_EQ(checked_json(conform(column->Slice(offset, length), type), type),
                concat("[", join(std::span(rows).subspan(offset, length), ","), "]"));
    }
  }
}

TEST(Conform, SharesAColumnThatFitsAndRefusesToNarrow) {
  const Column column = column_of(arrow::int32(), "[70000]");
  EXPECT_EQ(*conform(column, arrow::int32()), column);
  EXPECT_EQ(conform(column, arrow::int8()).status().message(),
            "a column of int32 cannot become int8");
  EXPECT_FALSE(conform(column, list(arrow::int32())).ok());
}

TEST(Gather, JoinsSlicesAndNulls) {
  const auto type = record({field("s", list(arrow::utf8())), field("e", record({}))});
  const std::vector<Column> sources = {
      column_of(type, R"([[["a"], {}], [["b"], {}], [["c"], null]])")->Slice(1, 2),
      column_of(type, R"([[[], {}]])")};
  const auto gathered = [&](const std::vector<Piece>& pieces) {
    return checked_json(gather(type, sources, pieces), type);
  };
  EXPECT_EQ(gathered({{0, 1, 1}, {.length = 2}, {1, 0, 1}, {.length = 1}, {1, 0, 0}}),
            R"([{"s":["c"],"e":null},null,null,{"s":[],"e":{}},null])");
  EXPECT_EQ(gathered({{0, 0, 1}}), R"([{"s":["b"],"e":{}}])");
  EXPECT_EQ(gathered({{.length = 1}}), "[null]");
  EXPECT_EQ(gathered({}), "[]");
}

TEST(Format, WritesEveryTypeAsJson) {
  struct Case {
    ColumnType type;
    std::string values;
    std::string json;
  };
  const std::vector<Case> cases = {
      {arrow::null(), "null", "null"},
      {arrow::boolean(), "true,false", "true,false"},
      {arrow::int8(), "-128", "-128"},
      {arrow::uint64(), "18446744073709551615", "18446744073709551615"},
      {arrow::float32(), "0.1,NaN,-Inf", R"(0.1,"NaN","-Infinity")"},
      {arrow::utf8(), R"("a\"b","")", R"("a\"b","")"},
      {arrow::large_utf8(), R"("é")", R"("é")"},
      {arrow::binary(), R"("hi")", R"("aGk=")"},
      {arrow::large_binary(), R"("hi")", R"("aGk=")"},
      {arrow::fixed_size_binary(2), R"("hi")", R"("aGk=")"},
      {arrow::decimal128(38, 0), R"("-99999999999999999999999999999999999999")",
       "-99999999999999999999999999999999999999"},
      {arrow::decimal128(12, 9), R"("-0.000000001","0.000000000","12.500000000")",
       "-0.000000001,0.000000000,12.500000000"},
      {arrow::timestamp(TimeUnit::NANO), "1715761800250000000,-1",
       R"("2024-05-15T08:30:00.25Z","1969-12-31T23:59:59.999999999Z")"},
      {arrow::timestamp(TimeUnit::MICRO, "Europe/Oslo"),
       "9223372036854775807,-9223372036854775807,9223372036854775806",
       R"("infinity","-infinity","+294247-01-10T04:00:54.775806Z")"},
      {arrow::timestamp(TimeUnit::MILLI), "10", R"("1970-01-01T00:00:00.01Z")"},
      {arrow::timestamp(TimeUnit::SECOND), "60", R"("1970-01-01T00:01:00Z")"},
      {arrow::date32(), "19782,-719529,2147483647", R"("2024-02-29","-0001-12-31","infinity")"},
      {arrow::time64(TimeUnit::MICRO), "3723000004,86400000000", R"("01:02:03.000004","24:00:00")"},
      {arrow::month_day_nano_interval(), "[14,3,14706500000000],[0,0,0],[0,-1,0]",
       R"("P1Y2M3DT4H5M6.5S","PT0S","P-1D")"},
      {arrow::duration(TimeUnit::MILLI), "-60500,3600000", R"("PT-1M-0.5S","PT1H")"},
      {arrow::large_list(arrow::int8()), "[1,null],[]", "[1,null],[]"},
      {arrow::fixed_size_list(arrow::int8(), 2), "[1,2],[3,4]", "[1,2],[3,4]"},
      {arrow::map(arrow::int32(), arrow::utf8()), R"([[1,"a"],[2,null]])", R"({"1":"a","2":null})"},
      {arrow::dictionary(arrow::uint8(), arrow::utf8()), R"("x","y","x")", R"("x","y","x")"},
      {arrow::sparse_union({field("n", arrow::int8()), field("s", arrow::utf8())}, {4, 7}),
       R"([7,"a"],[4,1])", R"("a",1)"},
  };
  for (const auto& [type, values, json] : cases) {
    const Column column = column_of(type, concat("[null,", values, ",null]"));
    EXPECT_EQ(json_of(column->Slice(1, column->length - 1)), concat("[", json, ",null]"))
        << type->ToString();
  }
}

TEST(Format, TextHasNoQuotes) {
  const auto text = [](const ColumnType& type, std::string_view value) {
    std::string out = ">";
    append_text(out, *column_of(type, concat("[", value, "]")), 0);
    return out;
  };
  EXPECT_EQ(text(arrow::utf8(), R"("a\"b")"), R"(>a"b)");
  EXPECT_EQ(text(arrow::utf8(), "null"), ">");
  EXPECT_EQ(text(arrow::binary(), R"("hi")"), ">aGk=");
  EXPECT_EQ(text(arrow::float32(), "0.1"), ">0.1");
  EXPECT_EQ(text(arrow::float64(), "Inf"), ">Infinity");
  EXPECT_EQ(text(arrow::date32(), "0"), ">1970-01-01");
  EXPECT_EQ(text(list(arrow::utf8()), R"(["a"])"), R"(>["a"])");
}

}  // namespace
}  // namespace tailrace::columns
