#include <gtest/gtest.h>

#include "base/errors.h"
#include "base/json_writer.h"
#include "base/problems.h"
#include "base/time.h"
#include "base/utf8.h"

namespace tailrace {
namespace {

TEST(Text, PrintableEscapesWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("a\n\x1b[2Jé\xff\xc2\x9b"), "a\\n\\x1b[2Jé\\xff\\xc2\\x9b");
}

TEST(Text, ValidUtf8RefusesOverlongFormsAndSurrogates) {
  EXPECT_EQ(valid_utf8("é€😀"), "é€😀");
  EXPECT_EQ(valid_utf8("\xc0\xaf"), "\uFFFD\uFFFD");
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
}

TEST(Text, UniqueNamesIgnoreCase) {
  UniqueNames names;
  EXPECT_EQ(names.take("k"), "k");
  EXPECT_EQ(names.take("K"), "K_1");
  EXPECT_EQ(names.take("k_1"), "k_1_1");
}

TEST(Text, AnUnknownNameListsTheNearest) {
  EXPECT_EQ(unknown_name("topic", "imu", {"/map", "/gps", "/robot/IMU/data", "/imu"}).message(),
            R"(no topic is named "imu"; the nearest are "/imu", "/robot/IMU/data", "/map")");
}

TEST(JsonWriter, WritesWhatJsonHasNoFormForAsStrings) {
  std::string out;
  JsonWriter json(out);
  json.begin_object().member("a\"", "\x01\xff").key("b").begin_array();
  json.value(NAN).value(-INFINITY).value(0.1F).value(UINT64_MAX).value(to_bytes("ab")).null();
  json.end_array().end_object();
  EXPECT_EQ(out,
            R"({"a\"":"\u0001�","b":["NaN","-Infinity",0.1,18446744073709551615,"YWI=",null]})");
}

TEST(Time, ParsesAsPeopleWriteIt) {
  constexpr Time half_past_eight = 1'715'761'800 * nanos_per_second;
  EXPECT_EQ(*parse_time("-7"), -7);
  EXPECT_EQ(*parse_time("1.5s"), 1'500'000'000);
  EXPECT_EQ(*parse_time("-0.25ms"), -250'000);
  EXPECT_EQ(*parse_time("2024-05-15T08:30:00.000000001Z"), half_past_eight + 1);
  EXPECT_EQ(*parse_time("2024-05-15 10:30+02:00"), half_past_eight);
  EXPECT_EQ(*parse_time("1h30m"), *parse_time("90min"));
  EXPECT_EQ(*parse_time("-1d 2h"), nanos_per_second * 3600 * -26);
  EXPECT_EQ(*parse_time(format_duration(3'723'500'000'000)), 3'723'500'000'000);
  for (const char* wrong : {"", "1.5", "1h30", "1h-2m", "106751d 1d", "5 parsecs", "2024-02-30",
                            "2024-05-15T25:00", "9999-01-01"}) {
    EXPECT_FALSE(parse_time(wrong).ok()) << wrong;
  }
}

TEST(Time, FormatsBeforeTheEpochToo) {
  EXPECT_EQ(format_timestamp(-1), "1969-12-31T23:59:59.999999999Z");
  EXPECT_EQ(format_duration(3'723'500'000'000), "1h 02m 03.5s");
}

TEST(Problems, AddsUpRepeatsAndKeepsTheFirstMessage) {
  Problems problems;
  problems.report({Problem::Kind::bad_messages, "/a", "first", 2});
  problems.report({Problem::Kind::bad_messages, "/a", "second", 3});
  ASSERT_EQ(problems.list().size(), 1);
  EXPECT_EQ(problems.list()[0].describe(), "5 messages could not be decoded: first");
}

TEST(Problems, CountsFaultsWhateverTheirTextsHold) {
  Problems problems;
  for (int n = 0; n < 10; ++n)
    problems.report({Problem::Kind::damaged_bytes, "run.mcap", concat("topic; also ", n)});
  EXPECT_TRUE(problems.list().at(0).describe().ends_with("also 9 (and 2 more faults)"));
}

}  // namespace
}  // namespace tailrace
