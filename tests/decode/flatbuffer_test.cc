#include <flatbuffers/idl.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "decode/harness.h"

namespace tailrace::decode {
namespace {

std::string bytes_of(const flatbuffers::FlatBufferBuilder& builder) {
  return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

/// Compiles a schema whose root is `Top`, and encodes its messages, as flatc does.
class Schema {
 public:
  explicit Schema(const std::string& text) : text_(text + " root_type Top;") {}

  Format format() const {
    flatbuffers::Parser parser(options());
    EXPECT_TRUE(parser.Parse(text_.c_str())) << parser.error_;
    parser.Serialize();
    return {"flatbuffer", "Top", "flatbuffer", bytes_of(parser.builder_)};
  }

  std::string encode(const std::string& json) const {
    flatbuffers::Parser parser(options());
    EXPECT_TRUE(parser.Parse((text_ + json).c_str())) << parser.error_;
    return bytes_of(parser.builder_);
  }

  std::string decode(const std::string& json) const { return row(format(), encode(json)); }

 private:
  static flatbuffers::IDLOptions options() {
    flatbuffers::IDLOptions options;
    // Some kinds of union need a target that has them.
    options.lang_to_generate = flatbuffers::IDLOptions::kBinary;
    return options;
  }

  std::string text_;
};

TEST(Flatbuffer, ScalarsAndDefaults) {
  const Schema schema(R"(enum Mode : short { BACK = -1, IDLE, GO }
    table Top { z:bool = true; y:byte = -2; old:int (deprecated); x:ulong = 9223372036854775807;
                f:float = 0.1; d:double = -inf; mode:Mode = BACK; maybe:int = null; s:string; })");
  EXPECT_EQ(types(schema.format()),
            "z:bool,y:int8,x:uint64,f:float,d:double,mode:string,maybe:int32,s:string");
  EXPECT_EQ(schema.decode("{}"), R"({"z":true,"y":-2,"x":9223372036854775807,"f":0.1,)"
                                 R"("d":"-Infinity","mode":"BACK","maybe":null,"s":null})");
  EXPECT_EQ(schema.decode(R"({z:false,y:3,x:4,f:0.5,d:6,mode:-7,maybe:0,s:"é"})"),
            R"({"z":false,"y":3,"x":4,"f":0.5,"d":6,"mode":"-7","maybe":0,"s":"é"})");
}

TEST(Flatbuffer, StructsTablesAndVectors) {
  const Schema schema(R"(enum Side : ubyte { L, R }
    struct Point { id:byte; at:[double:2]; } struct Box { ends:[Point:2]; key:[ubyte:2]; side:Side; }
    table Tag { name:string; } table Empty {}
    table Top { box:Box; path:[Point]; tags:[Tag]; words:[string]; blob:[ubyte]; flags:[bool];
                sides:[Side]; empty:Empty; none:[int]; })");
  const std::string json =
      R"({"box":{"ends":[{"id":1,"at":[2,3]},{"id":4,"at":[5,6]}],"key":KEY,"side":"R"},)"
      R"("path":[{"id":7,"at":[8,9]}],"tags":[{"name":"a"},{"name":null}],"words":["b",""],)"
      R"("blob":KEY,"flags":[true,false],"sides":["R","L"],"empty":{},"none":null})";
  const auto with_key = [&](std::string_view key) {
    std::string text = json;
    for (int i = 0; i < 2; ++i) text.replace(text.find("KEY"), 3, key);
    return text;
  };
  EXPECT_EQ(schema.decode(with_key("[104,105]")), with_key(R"("aGk=")"));
  expect_to_survive_mutation(schema.format(), schema.encode(with_key("[104,105]")));
}

TEST(Flatbuffer, Unions) {
  const Schema schema(R"(table A { n:int; } struct B { x:short; } union U { A, B, Text:string }
                         table Top { one:U; many:[U]; })");
  const std::string json = R"({one_type:B, one:{x:1}, many_type:[Text,A], many:["t",{n:2}]})";
  EXPECT_EQ(schema.decode(json),
            R"({"one_type":"B","one":{"A":null,"B":{"x":1},"Text":null},"many_type":["Text","A"],)"
            R"("many":[{"A":null,"B":null,"Text":"t"},{"A":{"n":2},"B":null,"Text":null}]})");
  EXPECT_EQ(schema.decode("{}"), R"({"one_type":"NONE","one":null,"many_type":null,"many":null})");
  expect_to_survive_mutation(schema.format(), schema.encode(json));

  const Schema older("table A { n:int; } union U { A } table Top { one:U; }");
  EXPECT_EQ(row(older.format(), schema.encode(json)), R"({"one_type":"2","one":{"A":null}})");
}

TEST(Flatbuffer, OffsetsOf64Bits) {
  const Schema schema("table Top { a:[short] (vector64); s:string (offset64); }");
  flatbuffers::FlatBufferBuilder64 builder;
  const auto numbers = builder.CreateVector64(std::vector<int16_t>{1, 2});
  const auto text = builder.CreateString<flatbuffers::Offset64>("far");
  const auto start = builder.StartTable();
  builder.AddOffset(4, numbers);
  builder.AddOffset(6, text);
  builder.Finish(flatbuffers::Offset<void>(builder.EndTable(start)));
  EXPECT_EQ(row(schema.format(),
                {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()}),
            R"({"a":[1,2],"s":"far"})");
}

TEST(Flatbuffer, UnrollsARecursiveType) {
  const Schema schema("table Top { next:Top; }");
  const auto chain = [](size_t links, std::string_view end) {
    return concat(repeated(R"({"next":)", links), end, repeated("}", links));
  };
  EXPECT_EQ(schema.decode(chain(7, "{}")), chain(8, "null"));
  EXPECT_EQ(schema.decode(chain(8, "{}")),
            concat("failed: next", repeated(".next", 7),
                   ": a recursive type nests deeper than its columns"));
}

TEST(Flatbuffer, SharedOffsetsCannotMultiplyAMessage) {
  flatbuffers::FlatBufferBuilder builder;
  const auto words =
      builder.CreateVector(std::vector(10'000, builder.CreateString(std::string(10'000, 'x'))));
  const auto start = builder.StartTable();
  builder.AddOffset(4, words);
  builder.Finish(flatbuffers::Offset<void>(builder.EndTable(start)));
  EXPECT_EQ(row(Schema("table Top { words:[string]; }").format(), bytes_of(builder)),
            "failed: words: holds too many items for a message of its size");
}

TEST(Flatbuffer, SharedDocumentationCannotStallVerification) {
  flatbuffers::FlatBufferBuilder builder;
  const auto name = builder.CreateString("Top");
  const auto notes = builder.CreateVector(std::vector(400'000, name));
  const auto fields = builder.CreateVector(std::vector<flatbuffers::Offset<reflection::Field>>());
  const auto table = reflection::CreateObject(builder, name, fields, false, 0, 0, 0, notes);
  const auto tables = builder.CreateVector(std::vector(100'000, table));
  const auto enums = builder.CreateVector(std::vector<flatbuffers::Offset<reflection::Enum>>());
  reflection::FinishSchemaBuffer(builder, reflection::CreateSchema(builder, tables, enums));
  EXPECT_EQ(refusal({"flatbuffer", "Top", "flatbuffer", bytes_of(builder)}), "");
}

TEST(Flatbuffer, NamesWhatIsWrongWithAMessage) {
  const std::string head = "0c000000 0600 0800 0400 0000 08000000";
  EXPECT_EQ(
      rows(Schema("table Top { s:string; }").format(),
           {hex(head + "04000000 01000000 6100"), hex(head + "04000000 01000000 6161"),
            hex(head + "04000000 ffffffff"), hex(head + "00000000"), hex("04000000 00000000"), ""}),
      (Strings{R"({"s":"a"})", "failed: s: a string lacks its terminator",
               "failed: s: runs past the end of the message",
               "failed: s: an offset points to itself", "failed: a table has no valid vtable",
               "failed: runs past the end of the message"}));
}

TEST(Flatbuffer, ChoosesTheTableByName) {
  Format format = Schema("namespace a; table Other { n:int; } table Top { s:string; }").format();
  EXPECT_EQ(types(format), "s:string");
  format.schema_name = "a.Other";
  EXPECT_EQ(types(format), "n:int32");
}

TEST(Flatbuffer, RefusesATypeThatTheFormatDoesNotHave) {
  for (const auto slot : {reflection::Type::VT_BASE_TYPE, reflection::Type::VT_ELEMENT}) {
    Format format = Schema("table Top { n:[int]; }").format();
    const reflection::Type* type =
        reflection::GetSchema(format.schema_data.data())->root_table()->fields()->Get(0)->type();
    const uint8_t* byte = reinterpret_cast<const flatbuffers::Table*>(type)->GetAddressOf(slot);
    format.schema_data[reinterpret_cast<const char*>(byte) - format.schema_data.data()] = '\xEF';
    EXPECT_EQ(refusal(format),
              "cannot use the schema 'Top': a field has a type that it does not define");
  }
}

TEST(Flatbuffer, RefusesSchemasThatCannotBeUsed) {
  const std::string refused = "cannot use the schema 'Top': ";
  EXPECT_EQ(refusal({"flatbuffer", "Top", "flatbuffer", "table Top {}"}),
            refused + "it is not a binary FlatBuffers schema (.bfbs)");
  std::string deep = "table Top { a:T0; } table T40 {}";
  std::string doubling = "table Top { a:T0; } table T20 {}";
  for (int i = 0; i < 40; ++i) append(deep, "table T", i, "{ a:T", i + 1, "; }");
  for (int i = 0; i < 20; ++i)
    append(doubling, "table T", i, "{ a:T", i + 1, "; b:T", i + 1, "; }");
  EXPECT_EQ(refusal(Schema(deep).format()), refused + "it nests more than 32 deep");
  EXPECT_EQ(refusal(Schema(doubling).format()), refused + "it has more than 16384 fields");
}

}  // namespace
}  // namespace tailrace::decode
