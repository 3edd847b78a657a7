#include "tailrace/columns.h"

#include <array>

#include "types/harness.h"

namespace tailrace::test {
namespace {

using Columns = std::vector<FieldColumn>;

std::string read_row(const Columns& columns, size_t row) {
  std::vector<std::byte> payload(detail::row_size(columns, row));
  detail::write_row(columns, row, payload);
  return read_back(detail::schema_of(columns), payload);
}

std::string refusal(const Columns& columns, size_t rows) {
  return detail::check_columns(columns, rows).message();
}

TEST(FieldColumns, BecomeRows) {
  const std::array flags = {true, false};
  const std::vector<std::string> names = {"a", "b"};
  const std::vector<std::string_view> tags = {"c", "d", "e", "f"};
  const std::vector<float> xyz = {1, 2, 3, 4, 5, 6};
  const std::vector<double> speeds = {0.5, 1.5};
  const Columns columns = {{"flag", flags},
                           {"name", names},
                           {"tags", tags, 2},
                           {"xyz", std::span(xyz), 3},
                           {"speed", ElementType::float64, speeds.data(), speeds.size(), 1}};
  EXPECT_EQ(refusal(columns, 2), "");
  EXPECT_EQ(read_row(columns, 0),
            R"(flag: true name: "a" tags: "c" tags: "d" xyz: [1, 2, 3] speed: [0.5])");
  EXPECT_EQ(read_row(columns, 1), R"(name: "b" tags: "e" tags: "f" xyz: [4, 5, 6] speed: [1.5])");
}

TEST(FieldColumns, TakeArraysAsRows) {
  const std::vector<std::array<double, 2>> rows = {{1, 2}, {3, 4}};
  EXPECT_EQ(refusal({{"xy", rows}}, 2), "");
  EXPECT_EQ(read_row({{"xy", rows}}, 1), "xy: [3, 4]");
}

TEST(FieldColumns, KeepIntegersOfEveryWidth) {
  const auto expect = [](auto value) {
    const std::array<decltype(value), 2> values = {0, value};
    EXPECT_EQ(read_row({{"n", values}}, 1), "n: " + std::to_string(value));
  };
  expect(int8_t{INT8_MIN});
  expect(int16_t{INT16_MIN});
  expect(int32_t{INT32_MIN});
  expect(int64_t{INT64_MIN});
  expect(uint8_t{UINT8_MAX});
  expect(uint16_t{UINT16_MAX});
  expect(uint32_t{UINT32_MAX});
  expect(uint64_t{UINT64_MAX});
}

TEST(FieldColumns, GiveASchemaByNamesAndTypesAlone) {
  const std::vector<int> one = {1};
  const std::vector<int> two = {2, 3};
  const auto schema = [](const Columns& columns) { return detail::schema_of(columns); };
  EXPECT_EQ(schema({{"a", one}}), schema({{"a", two}}));
  EXPECT_NE(schema({{"a", one}}).name, schema({{"b", one}}).name);
}

TEST(FieldColumns, AreRefusedByName) {
  const std::vector<int> four(4);
  EXPECT_EQ(refusal({{"a", four}}, 3), R"(the column "a" has 4 values for 3 rows)");
  EXPECT_EQ(refusal({{"a", four, 3}}, 1), R"(the column "a" has 4 values for 1 row of 3)");
  EXPECT_EQ(refusal({{"a", four, 0}}, 1), R"(the column "a" has 4 values for 1 row of 0)");
  EXPECT_EQ(refusal({{"a", four}, {"a", four}}, 4), R"(the column "a" is given twice)");
  for (const std::string name : {"", "1a", "a b", "a.b", "é"}) {
    EXPECT_TRUE(refusal({{name, four}}, 4).starts_with("the column \"" + name + "\" needs a name"));
  }
  EXPECT_EQ(refusal({{"a", ElementType::float16, four.data(), 4}}, 4),
            R"(the column "a" is float16, which protobuf lacks: convert it to float32)");
  EXPECT_EQ(refusal({{"a", ElementType::int32, &std::as_bytes(std::span(four))[1], 1}}, 1),
            R"(the column "a" is not aligned to 4 bytes)");
  EXPECT_EQ(refusal({}, 0), "there must be 1 to 18999 columns, not 0");
}

}  // namespace
}  // namespace tailrace::test
