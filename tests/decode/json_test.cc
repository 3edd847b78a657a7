#include <gtest/gtest.h>

#include <iterator>
#include <sstream>

#include "base/text.h"
#include "decode/harness.h"

namespace tailrace::decode {
namespace {

Format schemaless() { return {"json"}; }
Format with_schema(std::string schema) { return {"json", "Top", "jsonschema", std::move(schema)}; }
Format with_properties(std::string_view properties) {
  return with_schema(concat(R"({"type":"object","properties":{)", properties, "}}"));
}

/// An object of `count` members.
std::string wide_object(int count) {
  Strings members;
  for (int i = 0; i < count; ++i) members.push_back(concat("\"k", i, "\":1"));
  return concat('{', join(members, ","), '}');
}

TEST(JsonSchema, GivesTheTypes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"type":"boolean"})", "bool"},
      {R"({"type":["null","integer"]})", "int64"},
      {R"({"type":"integer","minimum":0,"maximum":18446744073709551615})", "uint64"},
      {R"({"type":["integer","number"]})", "double"},
      {R"({"type":"string","contentEncoding":"base64"})", "binary"},
      {R"({"oneOf":[{"title":"OFF","const":0},{"title":"ON","const":1}]})", "int64"},
      {R"({"enum":[1,2.5,null]})", "double"},
      {R"({"anyOf":[{"items":{"type":"number"}},{"type":"null"}]})", "[double]"},
      {R"({"allOf":[{"properties":{"a":{"const":1}}},{"properties":{"b":{"const":true}}}]})",
       "{a:int64,b:bool}"},
      {R"({"type":"array"})", "[string]"},
      {R"({"type":["number","string"]})", "string"},
      {R"({"type":"object"})", "string"},
      {R"({"$ref":"elsewhere.json"})", "string"},
      {"true", "string"},
  };
  for (const auto& [schema, type] : cases) {
    EXPECT_EQ(types(with_properties("\"x\":" + schema)), "x:" + type) << schema;
  }
}

TEST(JsonSchema, FollowsLocalReferencesUntilTheyRecur) {
  const Format tree = with_schema(R"({"$ref":"#/$defs/a~1b%20c","$defs":{
      "a/b c":{"properties":{"id":{"$ref":"#/$defs/id"},"children":{"items":{"$ref":"#"}}}},
      "id":{"type":"integer"}}})");
  EXPECT_EQ(row(tree, R"({"id":1,"children":[{"id": 2}]})"),
            R"({"id":1,"children":["{\"id\":2}"]})");
}

TEST(JsonSchema, DecodesAnyOrderOfKeys) {
  const Format pose = with_properties(R"(
      "at":{"properties":{"x":{"type":"number"},"y":{"type":"number"}}},
      "tags":{"items":{"properties":{"name":{"type":"string"},"on":{"type":"boolean"}}}},
      "data":{"type":"string","contentEncoding":"base64"}, "any":{})");
  const std::string payload = R"({"any":"s","extra":[1],"tags":[{"on":true},null,{"name":"é"}],)"
                              R"("at":{"y":1,"x":0.5,"y":2},"data":"aGk="})";
  EXPECT_EQ(rows(pose, {payload, "{}"}),
            (Strings{R"({"at":{"x":0.5,"y":2},"tags":[{"name":null,"on":true},null,)"
                     R"({"name":"é","on":null}],"data":"aGk=","any":"\"s\""})",
                     R"({"at":null,"tags":null,"data":null,"any":null})"}));
  expect_to_survive_mutation(pose, payload);
}

TEST(JsonSchema, IsLenientOnlyWhereTheMeaningIsClear) {
  EXPECT_EQ(
      rows(with_properties(R"("n":{"type":"integer"})"),
           {R"({"n":-1.0})", R"({"n":"9007199254740993"})", R"({"n":1.5})",
            R"({"n":9223372036854775808})", R"({"n":1e300})", "[]"}),
      (Strings{
          R"({"n":-1})", R"({"n":9007199254740993})", "failed: n: expected an int64, not '1.5'",
          "failed: n: expected an int64, not '9223372036854775808'",
          "failed: n: expected an int64, not '1e+300'", "failed: expected an object, not '[]'"}));
  EXPECT_EQ(row(with_properties(R"("a":{"items":{"properties":{"s":{"type":"string"}}}})"),
                R"({"a":[{"s":"x"},{"s":5}]})"),
            "failed: a.s: expected a string, not '5'");
}

TEST(JsonSchema, DecodesBase64OfEitherAlphabet) {
  const Format blobs =
      with_properties(R"("b":{"items":{"type":"string","contentEncoding":"base64"}})");
  EXPECT_EQ(rows(blobs, {R"({"b":["","QQ==","QUI","QUJDRA==","-_+/"]})", R"({"b":["a b="]})"}),
            (Strings{R"({"b":["","QQ==","QUI=","QUJDRA==","+/+/"]})",
                     R"(failed: b: expected base64, not '"a b="')"}));
}

TEST(JsonSchema, OneThatSaysTooLittleOrTooMuchLeavesItToTheMessages) {
  std::string doubling = R"({"$ref":"#/d0")";
  std::string branching = R"({"$ref":"#/d0")";
  for (int i = 0; i < 30; ++i) {
    const std::string next = concat(R"({"$ref":"#/d)", i + 1, "\"}");
    append(doubling, ",\"d", i, R"(":{"properties":{"a":)", next, ",\"b\":", next, "}}");
    append(branching, ",\"d", i, R"(":{"anyOf":[)", next, ',', next, "]}");
  }
  for (const std::string& schema :
       Strings{"", "{}", R"({"type":"object","properties":{}})", doubling + "}", branching + "}"}) {
    EXPECT_EQ(types(with_schema(schema), {R"({"n":1})"}), "n:int64");
  }
  EXPECT_TRUE(
      refusal(with_schema("{")).starts_with("cannot use the schema 'Top': it is not valid JSON"));
}

TEST(JsonInference, UnifiesWhatItSees) {
  const Strings payloads = {R"({"n":1,"x":1,"mixed":"a","o":{"a":[]},"none":null})", "not json",
                            R"({"x":2.5,"mixed":{"k":1},"o":{"b":{},"a":[true]},"n":null})"};
  EXPECT_EQ(types(schemaless(), payloads),
            "n:int64,x:double,mixed:string,o:{a:[bool],b:{}},none:null");
  const Strings decoded = rows(schemaless(), payloads);
  EXPECT_EQ(decoded[0], R"({"n":1,"x":1,"mixed":"a","o":{"a":[],"b":null},"none":null})");
  EXPECT_TRUE(decoded[1].starts_with("failed: not valid JSON")) << decoded[1];
  EXPECT_EQ(decoded[2],
            R"({"n":null,"x":2.5,"mixed":"{\"k\":1}","o":{"a":[true],"b":{}},"none":null})");
  expect_to_survive_mutation(schemaless(), payloads[2]);
}

TEST(JsonInference, OnlyThePlanWithoutFieldsNeedsIt) {
  const auto plan = *compile(schemaless());
  EXPECT_TRUE(plan->needs_inference());
  EXPECT_TRUE(plan->fields().empty());
  EXPECT_FALSE(plan->infer({})->needs_inference());
  EXPECT_EQ(plan->infer({})->infer({}), nullptr);
}

TEST(JsonInference, PutsAMessageThatIsNoObjectInValue) {
  EXPECT_EQ(rows(schemaless(), {"1", R"({"a":true,"value":2.5})"}),
            (Strings{R"({"value":1,"a":null})", R"({"value":2.5,"a":true})"}));
}

TEST(JsonInference, FallsBackToTextAtItsLimits) {
  EXPECT_EQ(types(schemaless(), {concat(R"({"map":)", wide_object(257), R"(,"n":1})")}),
            "map:string,n:int64");
  EXPECT_EQ(types(schemaless(), {wide_object(2049)}), "value:string");
  EXPECT_TRUE(row(schemaless(), wide_object(2049)).starts_with(R"({"value":"{\"k0\":1,)"));
  EXPECT_EQ(types(schemaless(), {repeated("[", 1000) + repeated("]", 1000)}),
            concat("value:", repeated("[", 31), "string", repeated("]", 31)));
  EXPECT_TRUE(
      row(schemaless(), repeated("[", 100'000) + repeated("]", 100'000)).starts_with("failed"));
}

TEST(Json, FailsTinyItemsOfAWideType) {
  EXPECT_EQ(row(schemaless(), concat('[', wide_object(256), repeated(",{}", 2000), ']')),
            "failed: value: holds too many items for a message of its size");
}

TEST(Json, TakesWhatCommonWritersAddToTheStandard) {
  const Strings payloads = {
      "{\"xs\":[NaN,-Infinity,1,100000000000000000000],\"s\":\"NaN \xFF \\ud83d "
      "\\ud83d\\ude00\\\"\"}",
      std::string("{}\0", 3)};
  EXPECT_EQ(types(schemaless(), payloads), "xs:[double],s:string");
  EXPECT_EQ(rows(schemaless(), payloads),
            (Strings{R"({"xs":["NaN","-Infinity",1,1e+20],"s":"NaN � � 😀\""})",
                     R"({"xs":null,"s":null})"}));
}

Format reading() {
  return with_properties(R"("real":{"type":"number"},"whole":{"type":"integer"},)"
                         R"("text":{"type":"string"},"flag":{"type":"boolean"},"any":{},)"
                         R"("data":{"type":"string","contentEncoding":"base64"},)"
                         R"("list":{"type":"array","items":{"type":"integer"}})");
}

/// With each @ replaced by one of `values`.
std::string fill_in(std::string_view form, const Strings& values) {
  std::string text;
  for (auto value = values.begin(); const char c : form) text += c == '@' ? *value++ : concat(c);
  return text;
}

constexpr std::string_view reading_form =
    R"({"real":@,"whole": @ ,"text":@,"flag":@,"any":[@,null],"other":@,"data":@,"list":[1,@]})";

TEST(JsonStencil, AnyValueInAHoleGivesWhatParsingGives) {
  const Strings first = {"1.5", "1", R"("a")", "true", "1", "2.5", R"("AAAA")", "2"};
  const Strings second = {"2.5", "2", R"("b")", "false", "2", "3.5", R"("BBBB")", "3"};
  std::istringstream words(
      R"(0 -0 -0.0 7 -7 07 -07 - +1 1. .5 1.0 1.25 1e2 1E+2 1e-2 1e 1e+ 1e99 1e999 1e-999 1.5.5 0x1 )"
      R"(0.1234567890123456789012345 999999999999999999 9223372036854775807 9223372036854775808 )"
      R"(-9223372036854775808 -9223372036854775809 18446744073709551616 12345678: 1234567/ NaN )"
      R"(true false tru falsey null [] {} "" "7" "NaN" "a\"b" "a\nb" "\u00e9" "é" "a "a"b" 1,2)");
  Strings values(std::istream_iterator<std::string>(words), {});
  values.insert(values.end(), {"", "\"\t\"", "\"\xFF\"", "1\xB1", "1234567\xFF"});
  for (size_t hole = 0; hole < first.size(); ++hole) {
    Strings payloads;
    for (const std::string& value : values) {
      // Enough of these to cut the stencil again, should the odd one have taken its place.
      for (int i = 0; i < 70; ++i)
        payloads.push_back(fill_in(reading_form, i % 2 == 1 ? first : second));
      Strings odd = first;
      odd[hole] = value;
      payloads.push_back(fill_in(reading_form, odd));
    }
    expect_the_same_alone(reading(), payloads);
  }
}

TEST(JsonStencil, CorruptedMessagesGiveWhatParsingGives) {
  Strings alike;
  for (int n = 0; n < 20; ++n) {
    alike.push_back(fill_in(reading_form, {concat(n / 7.0), concat(n * n * -1001),
                                           concat("\"text ", n, '"'), n % 2 == 1 ? "true" : "false",
                                           concat(n), concat(n, "e5"), R"("AAAA")", concat(n)}));
  }
  expect_neighbours_to_change_nothing(reading(), alike);
}

}  // namespace
}  // namespace tailrace::decode
