#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/protobuf_wire.h"
#include "base/text.h"
#include "decode/harness.h"

namespace tailrace::decode {
namespace {

namespace pb = google::protobuf;

/// A .proto file as its parser leaves it: with type names as they were written.
pb::FileDescriptorProto parse_file(std::string_view source) {
  pb::io::ArrayInputStream input(source.data(), static_cast<int>(source.size()));
  pb::io::Tokenizer tokenizer(&input, nullptr);
  pb::FileDescriptorProto file;
  EXPECT_TRUE(pb::compiler::Parser().Parse(&tokenizer, &file)) << source;
  file.set_name("test.proto");
  file.clear_source_code_info();
  return file;
}

Format format_of(std::string name, const std::vector<pb::FileDescriptorProto>& files) {
  pb::FileDescriptorSet set;
  for (const auto& file : files) *set.add_file() = file;
  return {"protobuf", std::move(name), "protobuf", set.SerializeAsString()};
}

std::string proto3(std::string_view source) { return concat("syntax = 'proto3';", source); }

/// The message type `Top` of a .proto file, with libprotobuf as its writer. The descriptor set
/// lacks the file's imports.
class Schema {
 public:
  explicit Schema(std::string_view source)
      : pool_(pb::DescriptorPool::generated_pool()), file_(build(parse_file(source))) {}

  Format format() const {
    pb::FileDescriptorProto file;
    file_->CopyTo(&file);
    return format_of("Top", {file});
  }

  std::string encode(std::string_view text) const {
    pb::DynamicMessageFactory factory;
    const std::unique_ptr<pb::Message> message(
        factory.GetPrototype(file_->FindMessageTypeByName("Top"))->New());
    EXPECT_TRUE(pb::TextFormat::ParseFromString(text, message.get())) << text;
    return message->SerializeAsString();
  }

  /// The row for some messages that are written end to end as one payload.
  std::string decode(const auto&... texts) const { return row(format(), concat(encode(texts)...)); }

 private:
  const pb::FileDescriptor* build(const pb::FileDescriptorProto& file) {
    for (const std::string& name : file.dependency()) {
      EXPECT_NE(pb::DescriptorPool::generated_pool()->FindFileByName(name), nullptr);
    }
    return pool_.BuildFile(file);
  }

  pb::DescriptorPool pool_;
  const pb::FileDescriptor* file_;
};

std::string bytes_of(const wire::Writer& message) {
  return std::string(to_text(message.encoded()));
}

TEST(Protobuf, Scalars) {
  const Schema schema(proto3(R"(message Top {
      double a = 1; float b = 2; int32 c = 3; int64 d = 4; uint32 e = 5; uint64 f = 6;
      sint32 g = 7; sint64 h = 8; fixed32 i = 9; fixed64 j = 10; sfixed32 k = 11; sfixed64 l = 12;
      bool m = 500; string n = 14; bytes o = 536870911; })"));
  EXPECT_EQ(types(schema.format()),
            "a:double,b:float,c:int32,d:int64,e:uint32,f:uint64,g:int32,h:int64,i:uint32,j:uint64,"
            "k:int32,l:int64,m:bool,n:string,o:binary");
  EXPECT_EQ(schema.decode("a: 0.5 b: 0.1 c: -3 d: -4 e: 4294967295 f: 18446744073709551615 "
                          "g: -2147483648 h: -8 i: 9 j: 10 k: -11 l: -12 m: true n: 'é' o: 'hi'"),
            R"({"a":0.5,"b":0.1,"c":-3,"d":-4,"e":4294967295,"f":18446744073709551615,)"
            R"("g":-2147483648,"h":-8,"i":9,"j":10,"k":-11,"l":-12,"m":true,"n":"é","o":"aGk="})");
  EXPECT_EQ(schema.decode(""), R"({"a":0,"b":0,"c":0,"d":0,"e":0,"f":0,"g":0,"h":0,"i":0,"j":0,)"
                               R"("k":0,"l":0,"m":false,"n":"","o":""})");
  EXPECT_TRUE(row(schema.format(), bytes_of(wire::Writer().text(14, "a\xFF")))
                  .ends_with(R"("n":"a�","o":""})"));
}

TEST(Protobuf, AnUnsetFieldWithPresenceIsNull) {
  const Schema three(
      proto3("message Top { optional int32 n = 1; Sub s = 2; } message Sub { int32 x = 1; }"));
  EXPECT_EQ(rows(three.format(), Strings(10)), Strings(10, R"({"n":null,"s":null})"));
  EXPECT_EQ(three.decode("n: 0 s {}"), R"({"n":0,"s":{"x":0}})");
  EXPECT_EQ(
      Schema("syntax = 'proto2'; message Top { optional int32 n = 1 [default = 5]; }").decode(""),
      R"({"n":null})");
}

TEST(Protobuf, Editions) {
  const Schema schema(R"(edition = "2023"; option features.message_encoding = DELIMITED;
      message Top { int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT]; Sub s = 3;
                    map<int32, Sub> m = 4; }
      message Sub { int32 x = 1; })");
  EXPECT_EQ(schema.decode("s { x: 1 } m { key: 2 value { x: 3 } }"),
            R"({"a":null,"b":0,"s":{"x":1},"m":[{"key":2,"value":{"x":3}}]})");
}

TEST(Protobuf, RepeatedFieldsMayBePackedOrNot) {
  const auto source = [](std::string_view packed) {
    const std::string option = concat(" [packed = ", packed, "];");
    return proto3(concat("enum E { A = 0; B = 1; } message Top { repeated sint32 a = 1", option,
                         "repeated double b = 2", option, "repeated bool c = 3", option,
                         "repeated E d = 4", option, "repeated string e = 5; }"));
  };
  const Schema packed(source("true"));
  const Schema unpacked(source("false"));
  const std::string text = "a: [-1, 300] b: [0.5] c: [true, false] d: [B, -7] e: ['']";
  EXPECT_EQ(rows(packed.format(), {packed.encode(text) + unpacked.encode(text), ""}),
            (Strings{R"({"a":[-1,300,-1,300],"b":[0.5,0.5],"c":[true,false,true,false],)"
                     R"("d":["B","-7","B","-7"],"e":["",""]})",
                     R"({"a":[],"b":[],"c":[],"d":[],"e":[]})"}));
}

TEST(Protobuf, LaterValuesWinAndMessagesMerge) {
  const Schema schema(proto3(R"(message Top { int32 n = 1; Sub s = 2; }
      message Sub { string a = 1; string b = 2; repeated int32 xs = 3; })"));
  EXPECT_EQ(schema.decode("s { a: 'old' b: 'kept' xs: 1 }", "n: 1", "s { a: 'new' xs: 2 }", "n: 2"),
            R"({"n":2,"s":{"a":"new","b":"kept","xs":[1,2]}})");
}

TEST(Protobuf, AOneofKeepsItsLastMember) {
  const Schema schema(proto3(R"(message Top { oneof pick { int32 n = 1; Sub s = 2; } }
      message Sub { int32 a = 1; repeated string xs = 2; })"));
  EXPECT_EQ(schema.decode("n: 0"), R"({"n":0,"s":null})");
  EXPECT_EQ(schema.decode("s { xs: 'a' }", "n: 1"), R"({"n":1,"s":null})");
  EXPECT_EQ(schema.decode("s { a: 1 xs: 'a' }", "n: 1", "s { xs: 'b' }"),
            R"({"n":null,"s":{"a":0,"xs":["b"]}})");
}

TEST(Protobuf, AMapEntryIsNeverPartial) {
  const Schema schema(R"(syntax = "proto2";
      message Top { map<string, Sub> m = 1; } message Sub { optional int32 x = 1; })");
  EXPECT_EQ(row(schema.format(), schema.encode("m { key: 'k' value { x: 1 } }") +
                                     bytes_of(wire::Writer().text(1, ""))),
            R"({"m":[{"key":"k","value":{"x":1}},{"key":"","value":{"x":null}}]})");
}

TEST(Protobuf, GroupsAreReadOrPassedOver) {
  const Schema schema(R"(syntax = "proto2"; message Top {
      repeated group Item = 1 { optional group In = 2 { optional int32 x = 3; } }
      optional string s = 4; optional double d = 5; optional int32 n = 6; })");
  const std::string payload = schema.encode("Item { In { x: 1 } } Item {} s: 'a' d: 1 n: 2");
  EXPECT_EQ(row(schema.format(), payload),
            R"({"item":[{"in":{"x":1}},{"in":null}],"s":"a","d":1,"n":2})");
  const Format older = Schema(proto3("message Top { int32 n = 6; }")).format();
  EXPECT_EQ(row(older, payload), R"({"n":2})");
  EXPECT_EQ(row(older, repeated("\x0B", 100'000)), "failed: groups nest more than 100 deep");
}

TEST(Protobuf, RecursionEndsInBytes) {
  const Schema schema(proto3("message Top { Top next = 1; int32 n = 2; }"));
  const auto fifth = [](std::string_view fields) {
    return concat(repeated("next {", 4), fields, repeated("}", 4));
  };
  // The last `next` holds 0A 00 10 07: the two occurrences, end to end.
  EXPECT_EQ(schema.decode(fifth("next {}"), fifth("n: 7")),
            R"({"next":{"next":{"next":{"next":"CgAQBw==","n":0},"n":0},"n":0},"n":0})");
}

TEST(Protobuf, WideRecursionIsCutShort) {
  std::string fields;
  for (int i = 1; i <= 50; ++i) append(fields, "Top f", i, " = ", i, ";");
  EXPECT_TRUE(types(Schema(proto3(concat("message Top {", fields, "}"))).format())
                  .starts_with("f1:binary,f2:binary,"));

  std::string doubling = "message Top { T0 a = 1; } message T30 {}";
  for (int i = 0; i < 30; ++i) {
    append(doubling, "message T", i, "{ T", i + 1, " a = 1; T", i + 1, " b = 2; }");
  }
  EXPECT_TRUE(
      types(Schema(proto3(doubling)).format()).starts_with(repeated("a:{", 6) + "a:binary,"));
}

TEST(Protobuf, KnowsTheWellKnownTypes) {
  const Schema schema(proto3(R"(
      import "google/protobuf/struct.proto"; import "google/protobuf/timestamp.proto";
      message Top { google.protobuf.Timestamp at = 1; google.protobuf.Value v = 2; })"));
  EXPECT_EQ(schema.decode("at { seconds: 5 } v { null_value: NULL_VALUE }"),
            R"({"at":{"seconds":5,"nanos":0},"v":{"null_value":"NULL_VALUE","number_value":null,)"
            R"("string_value":null,"bool_value":null,"struct_value":null,"list_value":null}})");
  expect_to_survive_mutation(schema.format(), schema.encode(R"(at { nanos: 300 } v { struct_value {
      fields { key: 'a' value { list_value { values { number_value: 1 } values { string_value: 'b' }
                                             values { struct_value { fields { key: 'c' } } } } } } } })"));
}

TEST(Protobuf, TakesFilesInAnyOrderAndTwice) {
  const auto shared = parse_file(proto3("package geo; message Point { float x = 1; }"));
  const auto pose = parse_file(proto3("package geo.v1; message Pose { Point at = 1; }"));
  const auto path = parse_file(proto3("message Path { repeated .geo.Point points = 1; }"));
  EXPECT_EQ(types(format_of("geo.v1.Pose", {pose, shared, shared})), "at:{x:float}");
  EXPECT_EQ(types(format_of("Path", {shared, path})), "points:[{x:float}]");
}

TEST(Protobuf, KeepsAMessageOfAMissingTypeAsBytes) {
  auto file = parse_file(proto3("message Top { Gone gone = 1; }"));
  EXPECT_EQ(refusal(format_of("Top", {file})),
            "cannot use the schema 'Top': it does not define 'Gone'");
  file.mutable_message_type(0)->mutable_field(0)->set_type(pb::FieldDescriptorProto::TYPE_MESSAGE);
  EXPECT_EQ(types(format_of("Top", {file})), "gone:binary");
}

TEST(Protobuf, FailsMessagesThatTheSchemaDoesNotDescribe) {
  const Format format =
      Schema(proto3("message Top { Sub s = 1; } message Sub { repeated float xs = 1; }")).format();
  const auto in_sub = [](const wire::Writer& sub) {
    return bytes_of(wire::Writer().message(1, sub));
  };
  EXPECT_EQ(rows(format, {in_sub(wire::Writer().integer(1, 5)),
                          in_sub(wire::Writer().text(1, "abc")), "\x0A\x05", "\x0C", ""}),
            (Strings{"failed: s.xs: has wire type 0 where its schema has 5",
                     "failed: s.xs: the bytes are cut short, or are not protobuf",
                     "failed: the bytes are cut short, or are not protobuf",
                     "failed: the bytes are cut short, or are not protobuf", R"({"s":null})"}));
}

TEST(Protobuf, FailsTinyItemsOfAWideType) {
  std::string fields;
  for (int i = 1; i <= 500; ++i) append(fields, "double f", i, " = ", i, ";");
  const Schema schema(
      proto3(concat("message Top { repeated Wide xs = 1; } message Wide {", fields, "}")));
  EXPECT_EQ(schema.decode(repeated("xs {}", 1000)),
            "failed: xs: holds too many items for a message of its size");
}

TEST(Protobuf, RefusesSchemasThatCannotBeUsedInSilence) {
  const auto twins = parse_file(proto3("message Top { int32 a = 1; int32 b = 1; }"));
  testing::internal::CaptureStderr();
  EXPECT_EQ(refusal({"protobuf", "Top", "protobuf", "message Top {}"}),
            "cannot use the schema 'Top': it is not a FileDescriptorSet");
  EXPECT_EQ(refusal(format_of("Other", {twins})),
            "cannot use the schema 'Other': its descriptors define no message of that name");
  EXPECT_EQ(refusal(format_of("Top", {twins})),
            "cannot use the schema 'Top': two fields of 'Top' share a name or a number");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(ProtobufStencil, MessagesOfOneLayoutGiveWhatWalkingGives) {
  const Schema schema(proto3(R"(
    message Point { double x = 1; sint32 y = 2; float z = 3; }
    message Top {
      Point point = 1; string name = 2; repeated int32 counts = 3; repeated Point path = 4;
      oneof choice { int32 number = 5; string word = 6; }
      repeated float weights = 7; uint64 stamp = 20;
    })"));
  Strings alike;
  for (int n = 1; n < 20; ++n) {
    // The second part adds to a list, merges into a message and takes over the oneof.
    alike.push_back(
        schema.encode(concat("point { x: ", n, " z: ", n, " } name: 'n", n % 10, "' counts: [", n,
                             ", ", n * 20, "] path { y: ", n, " } number: ", n, " weights: [", n,
                             "]")) +
        schema.encode(concat("point { y: -", n, " } counts: 3 word: 'w' stamp: ", 1000 * n)));
  }
  expect_neighbours_to_change_nothing(schema.format(), alike);
}

}  // namespace
}  // namespace tailrace::decode
