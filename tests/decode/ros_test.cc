#include <gtest/gtest.h>

#include <algorithm>

#include "base/text.h"
#include "decode/harness.h"

namespace tailrace::decode {
namespace {

enum class Wire { ros1, little_endian, big_endian };

/// Writes a message value by value.
class Message {
 public:
  explicit Message(Wire wire = Wire::little_endian) : wire_(wire) {}

  template <typename T, typename... Rest>
  Message& put(const T& first, const Rest&... rest) {
    if constexpr (std::is_arithmetic_v<T>) {
      while (wire_ != Wire::ros1 && body_.size() % sizeof(T) != 0) body_ += '\xAA';
      std::string bytes(to_text(std::as_bytes(std::span(&first, 1))));
      if (wire_ == Wire::big_endian) std::ranges::reverse(bytes);
      body_ += bytes;
    } else {
      const std::string text = concat(first, std::string(wire_ == Wire::ros1 ? 0 : 1, '\0'));
      put(static_cast<uint32_t>(text.size())).body_ += text;
    }
    if constexpr (sizeof...(rest) > 0) put(rest...);
    return *this;
  }

  std::string bytes() const {
    if (wire_ == Wire::ros1) return body_;
    return std::string{0, wire_ == Wire::big_endian ? '\0' : '\1', 0, 0} + body_;
  }

 private:
  Wire wire_;
  std::string body_;
};

std::string cdr(const auto&... values) { return Message().put(values...).bytes(); }
std::string packed(const auto&... values) { return Message(Wire::ros1).put(values...).bytes(); }

Format ros2(std::string schema) { return {"cdr", "pkg/msg/Top", "ros2msg", std::move(schema)}; }
Format ros1(std::string schema) { return {"ros1", "pkg/Top", "ros1msg", std::move(schema)}; }

std::string defining(std::string_view name, std::string_view fields) {
  return concat('\n', std::string(80, '='), "\nMSG: ", name, '\n', fields);
}

std::string refused(std::string_view why) {
  return concat("cannot use the schema 'pkg/msg/Top': ", why);
}

class EachWire : public testing::TestWithParam<Wire> {
 protected:
  static Format format(const std::string& schema) {
    return GetParam() == Wire::ros1 ? ros1(schema) : ros2(schema);
  }
  static std::string encoded(const auto&... values) {
    return Message(GetParam()).put(values...).bytes();
  }
};

INSTANTIATE_TEST_SUITE_P(Ros, EachWire,
                         testing::Values(Wire::ros1, Wire::little_endian, Wire::big_endian));

TEST_P(EachWire, Primitives) {
  const Format all = format(
      "bool a\nfloat64 b\nint8 c\nint16 d\nuint8 e\nint32 f\nuint16 g\nint64 h\nuint32 i\n"
      "uint64 j\nchar k\nfloat32 l\nstring m");
  EXPECT_EQ(types(all),
            "a:bool,b:double,c:int8,d:int16,e:uint8,f:int32,g:uint16,h:int64,i:uint32,j:uint64,"
            "k:uint8,l:float,m:string");
  EXPECT_EQ(row(all, encoded(uint8_t{2}, 0.5, int8_t{-3}, int16_t{-4}, uint8_t{250}, -6,
                             uint16_t{65000}, int64_t{-8}, 9U, UINT64_MAX, 'A', 0.1F, "é\xFF")),
            R"({"a":true,"b":0.5,"c":-3,"d":-4,"e":250,"f":-6,"g":65000,"h":-8,"i":9,)"
            R"("j":18446744073709551615,"k":65,"l":0.1,"m":"é�"})");
}

TEST_P(EachWire, ArraysAndSequences) {
  const Format lists = format(
      "uint8[] blob\nbyte[2] pair\nint16[3] fixed\nbool[] flags\nstring[] names\nPoint[2] ends\n"
      "Point[<=4] path\nfloat64[] xs\nint8[] small" +
      defining("pkg/Point", "uint8 id\nfloat64[1] at\nstring[] tags"));
  const std::string payload =
      encoded(2, 'h', 'i', 'y', 'o', int16_t{1}, int16_t{2}, int16_t{3}, 2, true, false, 2, "a", "",
              '\1', 1.5, 0, '\2', 2.5, 1, "t", 1, '\3', 3.5, 0, 2, 4.5, 5.5, 1, int8_t{-1});
  EXPECT_EQ(row(lists, payload),
            R"({"blob":"aGk=","pair":"eW8=","fixed":[1,2,3],"flags":[true,false],"names":["a",""],)"
            R"("ends":[{"id":1,"at":[1.5],"tags":[]},{"id":2,"at":[2.5],"tags":["t"]}],)"
            R"("path":[{"id":3,"at":[3.5],"tags":[]}],"xs":[4.5,5.5],"small":[-1]})");
  expect_to_survive_mutation(lists, payload);
}

TEST_P(EachWire, MessagesOfOneLayoutGiveWhatWalkingGives) {
  const Format mixed = format(
      "string name\nPoint at\nbool on\nint16[2] pair\nuint8[] blob\nfloat32[] xs\nint16 n\n"
      "string[] tags" +
      defining("pkg/Point", "float64 x\nuint32 id"));
  Strings alike;
  for (int n = 0; n < 20; ++n) {
    const auto small = static_cast<int16_t>(n);
    alike.push_back(encoded(concat("n", n % 10), n * 0.5, n, n % 2 == 0, small, int16_t{7}, 2, 'a',
                            static_cast<char>('a' + n), 1, static_cast<float>(n), small, 1, "t"));
  }
  // Of the same size, with a byte moved from one member to another.
  alike.push_back(encoded("n", 0.5, 1, true, int16_t{1}, int16_t{2}, 3, 'a', 'b', 'c', 1, 2.0F,
                          int16_t{3}, 1, "t"));
  expect_neighbours_to_change_nothing(mixed, alike);

  Strings long_run;
  for (size_t n = 0; n < 700; ++n) long_run.push_back(alike[n % 20]);
  expect_the_same_alone(mixed, long_run);
}

TEST_P(EachWire, AnEmptySequenceHasNoPadding) {
  EXPECT_EQ(row(format("float64[] xs\nint32 n"), encoded(0, 7)), R"({"xs":[],"n":7})");
}

TEST_P(EachWire, SkipsFixedMembersFromEveryAlignment) {
  const Format run = format("string s\nint8 a\nint16 b\nfloat64[2] c\nint8 d\nint32 e");
  for (size_t size = 0; size < 8; ++size) {
    const std::string text(size, 'x');
    EXPECT_EQ(row(run, encoded(text, '\1', int16_t{2}, 3.0, 4.0, '\5', 6)),
              concat(R"({"s":")", text, R"(","a":1,"b":2,"c":[3,4],"d":5,"e":6})"));
  }
}

TEST(Ros2, PassesOverCommentsConstantsBoundsAndDefaults) {
  const Format strings = ros2(
      "# int32 hidden\r\n"
      "string<=22 a \"Hello = #world!\"\r\n"
      "  int32 LIMIT = 4\n"
      "string MARK=\"---\"\n"
      "string<=5[<=3]\tb ['x', \"y\"]  # a=b\n"
      "int32 c 7\n"
      "int32 d# no space");
  EXPECT_EQ(row(strings, cdr("hi", 1, "x", 1, 2)), R"({"a":"hi","b":["x"],"c":1,"d":2})");
}

TEST(Ros2, WideStrings) {
  for (const Wire wire : {Wire::little_endian, Wire::big_endian}) {
    EXPECT_EQ(row(ros2("wstring<=9 w\nint32 n"),
                  Message(wire).put(6, 0x61, 0xE9, 0x30CF, 0xD83D, 0xDE00, 0xD83D, 42).bytes()),
              R"({"w":"aéハ😀�","n":42})");
  }
}

TEST(Ros2, AnEmptyMessageIsOneByte) {
  const Format nested =
      ros2("Nothing a\nNothing[] b\nuint8 c" + defining("pkg/Nothing", "int8 ONLY=1"));
  EXPECT_EQ(row(nested, cdr('\0', 2, '\0', '\0', '\7')), R"({"a":{},"b":[{},{}],"c":7})");
  EXPECT_EQ(
      rows(ros2(""), {Message().bytes(), cdr('\0'), cdr(0), cdr(0.0)}),
      (Strings{"{}", "{}", "{}", "failed: the message is 8 bytes longer than its schema says"}));
}

TEST(Ros2, ResolvesTypeNamesByPackage) {
  EXPECT_EQ(types(ros2("T own\nother/T short\nother/msg/U long\nlast/msg/V fast\nV unique" +
                       defining("other/msg/T", "int8 theirs") + defining("pkg/T", "int16 ours") +
                       defining("other/U", "T t") + defining("fastdds/last/msg/V", "bool v"))),
            "own:{ours:int16},short:{theirs:int8},long:{t:{theirs:int8}},fast:{v:bool},"
            "unique:{v:bool}");
  EXPECT_EQ(types(ros2("Header h\nbuiltin_interfaces/msg/Duration d\nbyte b")),
            "h:{stamp:{sec:int32,nanosec:uint32},frame_id:string},d:{sec:int32,nanosec:uint32},"
            "b:uint8");
  EXPECT_EQ(refusal(ros2("T t" + defining("a/T", "") + defining("b/T", ""))),
            refused("it does not define 'T', the type of 't'"));
}

TEST(Ros2, FailsMessagesThatTheSchemaDoesNotDescribe) {
  const Format named = ros2("Header header\nint16 n");
  const std::string sound = cdr(1, 2, "map", int16_t{3});
  const std::string decoded =
      R"({"header":{"stamp":{"sec":1,"nanosec":2},"frame_id":"map"},"n":3})";
  EXPECT_EQ(rows(named, {sound, cdr(1, 2, UINT32_MAX), cdr(1, 2, 2, 'a', 'b', int16_t{3}),
                         cdr(1, 2, "map"), sound + "x", sound + "xx", sound + "xxxxxx", "", sound}),
            (Strings{decoded, "failed: header.frame_id: runs past the end of the message",
                     "failed: header.frame_id: a string lacks its terminator",
                     "failed: n: runs past the end of the message",
                     "failed: the message is 1 byte longer than its schema says", decoded,
                     "failed: the message is 6 bytes longer than its schema says",
                     "failed: the message is too short for a CDR header", decoded}));
}

TEST(Ros2, TakesTheSpareBytesThatRmwSerializeLeaves) {
  const Format joints = ros2("float64[] position\nfloat64[] velocity\nfloat64[] effort");
  const std::string exact = cdr(1, 0.5, 0, 0);
  const std::string decoded = R"({"position":[0.5],"velocity":[],"effort":[]})";
  EXPECT_EQ(
      rows(joints, {exact, exact + "12345678", exact + "1234"}),
      (Strings{decoded, decoded, "failed: the message is 4 bytes longer than its schema says"}));
  EXPECT_EQ(row(ros2("wstring w\nfloat64 x"), cdr(1, 0x61, 0.5) + "12345678"),
            R"({"w":"a","x":0.5})");
}

TEST(Ros2, FailsAMessageAlignedFromItsHeader) {
  EXPECT_EQ(row(ros2("float64 x"), cdr(0, 0, 0)),
            "failed: the message is 4 bytes longer than its schema says");
}

TEST(Ros2, NamesAnUnsupportedEncapsulation) {
  EXPECT_EQ(row(ros2("int32 n"), hex("0004 0000 01000000")),
            "failed: the message has encapsulation kind 4, which is not CDR");
}

TEST(Ros2, TakesXcdr2AndParameterLists) {
  const Format mixed =
      ros2("int8 a\nfloat64 x\nstring[] names\nNothing none" + defining("pkg/Nothing", ""));
  const std::string plain =
      hex("0007 0000 01000000 000000000000e03f 0a000000 01000000 02000000 6100 00");
  EXPECT_EQ(rows(mixed, {plain, cdr('\1', 0.5, 1, "a", '\0'),
                         hex("0009 0000 21000000 01000000 000000000000e03f 0a000000 01000000 "
                             "02000000 6100 0000 01000000 00"),
                         hex("0003 0000 0000 0100 01000000 0100 0800 000000000000e03f 0200 0a00 "
                             "01000000 02000000 6100 0000 0300 0100 00000000 023f 0000")}),
            Strings(4, R"({"a":1,"x":0.5,"names":["a"],"none":{}})"));
  expect_to_survive_mutation(mixed, plain);
}

TEST(Ros2, MakesAServicesTypesFromItsText) {
  const std::string text = "int64 a\n---\nSum sum" + defining("pkg/Sum", "int16 n");
  const auto service = [](std::string_view part, const std::string& schema) {
    return Format{"cdr", concat("pkg/srv/Add", part), "ros2msg", schema};
  };
  const std::string event = cdr('\2', 3, 4, 0, 0, 0, 0, int64_t{5}, 0, 1, int16_t{6});
  for (const std::string& schema : {text, "====\nSRV: pkg/srv/Add\n" + text}) {
    EXPECT_EQ(row(service("_Event", schema), event),
              R"({"info":{"event_type":2,"stamp":{"sec":3,"nanosec":4},)"
              R"("client_gid":"AAAAAAAAAAAAAAAAAAAAAA==","sequence_number":5},)"
              R"("request":[],"response":[{"sum":{"n":6}}]})");
  }
  EXPECT_EQ(types(service("_Request", text)), "a:int64");
  EXPECT_EQ(types(service("_Response", text)), "sum:{n:int16}");
  EXPECT_EQ(compile(service("_Event", "---\n---")).status().code(), StatusCode::unsupported);
  expect_to_survive_mutation(service("_Event", text), event);

  const Format idl = {"cdr", "pkg/srv/Add_Event", "ros2idl",
                      "module pkg { module srv { struct Add_Request { int64 a; };"
                      "struct Sum { int16 n; }; struct Add_Response { Sum sum; }; }; };"};
  EXPECT_EQ(row(idl, event), row(service("_Event", text), event));
}

TEST(Ros1, HasItsOwnBuiltInTypes) {
  const Format stamped =
      ros1("Header header\nduration wait\nbyte level\nNothing[] none" +
           defining("pkg/Nothing", "string NOTE=a # b") +
           defining("std_msgs/Header", "uint32 seq\ntime stamp\nstring frame_id"));
  EXPECT_EQ(row(stamped, packed(7, 4'000'000'000U, 5, "map", -1, -2, int8_t{-3}, 2)),
            R"({"header":{"seq":7,"stamp":{"sec":4000000000,"nanosec":5},"frame_id":"map"},)"
            R"("wait":{"sec":-1,"nanosec":-2},"level":-3,"none":[{},{}]})");
  EXPECT_EQ(row(ros1("int8 n"), "ab"), "failed: the message is 1 byte longer than its schema says");
}

TEST(Ros, AHostileCountAllocatesNothing) {
  EXPECT_EQ(row(ros1("Nothing[] xs" + defining("pkg/Nothing", "")), packed(UINT32_MAX)),
            "failed: xs: holds too many items for a message of its size");
  for (const char* schema : {"string[] xs", "float64[] xs", "uint64[4294967295] xs"}) {
    EXPECT_EQ(row(ros2(schema), cdr(UINT32_MAX)), "failed: xs: runs past the end of the message");
  }
}

TEST(Ros, RefusesSchemasThatCannotBeUsed) {
  EXPECT_EQ(refusal(ros2("int64 a\n---\nint64 sum")),
            refused("it is the .srv or .action text of a service, which does not describe the "
                    "messages that were recorded"));
  EXPECT_EQ(refusal(ros2("int32")), refused("cannot read the line 'int32'"));
  EXPECT_EQ(refusal(ros2("int32[x] a")), refused("cannot read the line 'int32[x] a'"));
  EXPECT_EQ(refusal(ros2("int32[ a")), refused("cannot read the line 'int32[ a'"));
  EXPECT_EQ(refusal(ros2("int8 a\nint8 a")), refused("'Top' has two fields named 'a'"));
  EXPECT_EQ(refusal(ros2("Top[] children")), refused("'Top' contains itself"));

  std::string deep = "T0 a";
  std::string doubling = "T0 a";
  for (int i = 0; i < 40; ++i) deep += defining(concat("pkg/T", i), concat("T", i + 1, " a"));
  for (int i = 0; i < 30; ++i) {
    doubling += defining(concat("pkg/T", i), concat("T", i + 1, " a\nT", i + 1, " b"));
  }
  EXPECT_EQ(refusal(ros2(deep)), refused("it nests more than 32 deep"));
  EXPECT_EQ(refusal(ros2(doubling + defining("pkg/T30", ""))),
            refused("it has more than 16384 fields"));
}

TEST(Compile, NamesAnUnsupportedEncoding) {
  EXPECT_EQ(compile({"cdr", "T", "ros1msg", ""}).status().code(), StatusCode::unsupported);
  EXPECT_EQ(refusal({"cdr", "T", "ros1msg", ""}),
            "the schema encoding 'ros1msg' is not supported: cdr messages need ros2msg, ros2idl or "
            "omgidl");
  EXPECT_EQ(refusal({"protobuf"}), "protobuf messages cannot be decoded without a schema");
  EXPECT_EQ(refusal({"bson"}), "the message encoding 'bson' is not supported");
}

TEST(Decode, RefusesFieldsThatDoNotExistOrRepeat) {
  const auto plan = *compile(ros2("int8 a\nint8 b"));
  EXPECT_TRUE(plan->decode({}, std::array{1, 0}).ok());
  EXPECT_EQ(plan->decode({}, std::array{2}).status().code(), StatusCode::invalid_argument);
  EXPECT_EQ(plan->decode({}, std::array{1, 1}).status().code(), StatusCode::invalid_argument);
}

}  // namespace
}  // namespace tailrace::decode
