// CBOR and MessagePack.

#include <gtest/gtest.h>

#include "decode/harness.h"

namespace tailrace::decode {
namespace {

std::string cbor(std::string_view digits) { return row({"cbor"}, hex(digits)); }
std::string msgpack(std::string_view digits) { return row({"msgpack"}, hex(digits)); }

TEST(Cbor, Numbers) {
  EXPECT_EQ(cbor("86 00 17 1818 190100 20 3b7fffffffffffffff"),
            R"({"value":[0,23,24,256,-1,-9223372036854775808]})");
  EXPECT_EQ(cbor("1bffffffffffffffff"), R"({"value":18446744073709551615})");
  EXPECT_EQ(cbor("3bffffffffffffffff"), R"({"value":-18446744073709551616})");
  EXPECT_EQ(cbor("86 f93e00 f98001 f97c00 f97e00 fa3f000000 fb4004000000000000"),
            R"({"value":[1.5,-5.960464477539063e-08,"Infinity","NaN",0.5,2.5]})");
  EXPECT_EQ(cbor("82 c2420100 c34100"), R"({"value":[256,-1]})");
  EXPECT_EQ(cbor("c249010000000000000000"), R"({"value":18446744073709551616})");
}

TEST(Cbor, IndefiniteLengthsTagsAndKeys) {
  const std::string message =
      "bf 6161 9f01f6f7ff 7f61626163ff 5f41014102ff 07 d9d9f7c1 02 f5 61ff ff";
  EXPECT_EQ(cbor(message), R"({"a":[1,null,null],"bc":"AQI=","7":2,"true":"�"})");
  EXPECT_EQ(types({"cbor"}, {hex(message)}), "a:[int64],bc:binary,7:int64,true:string");
}

TEST(Cbor, TypedArrays) {
  EXPECT_EQ(cbor("a4 6161 d8404101 6162 d84144 00010100 6163 d84d42feff 6164 d855440000003f"),
            R"({"a":"AQ==","b":[1,256],"c":[-2],"d":[0.5]})");
  EXPECT_EQ(cbor("d85543000000"), "failed: not valid CBOR: a typed array ends inside a number");
}

TEST(Cbor, NamesWhatIsWrong) {
  const std::string invalid = "failed: not valid CBOR: ";
  EXPECT_EQ(cbor(""), invalid + "it is cut short");
  EXPECT_EQ(cbor("9bffffffffffffffff"), invalid + "it is cut short");
  EXPECT_EQ(cbor("5bffffffffffffffff"), invalid + "it is cut short");
  EXPECT_EQ(cbor("0000"), invalid + "it has 1 byte after its value");
  EXPECT_EQ(cbor("81ff"), invalid + "no value begins with the byte 255");
  EXPECT_EQ(cbor("7f4100ff"), invalid + "a string has a chunk of another type");
  EXPECT_EQ(cbor("a18000"), invalid + "a key is an array or a map");
  EXPECT_EQ(cbor("e0"), invalid + "the simple value 0 has no meaning");
}

TEST(Msgpack, EachFamily) {
  EXPECT_EQ(msgpack("dc000a 7f e0 cc80 cd0100 ce00010000 cf0000000100000000 d080 d1ff00 d2ffff0000 "
                    "d3ffffffff00000000"),
            R"({"value":[127,-32,128,256,65536,4294967296,-128,-256,-65536,-4294967296]})");
  EXPECT_EQ(msgpack("de0005 a161 92c2c3 d90162 c5000101 01 c0 c40163 "
                    "92ca3f000000cb4004000000000000 a164 db0000000178"),
            R"({"a":[false,true],"b":"AQ==","1":null,"c":[0.5,2.5],"d":"x"})");
  EXPECT_EQ(msgpack("c1"), "failed: not valid MessagePack: no value begins with the byte 193");
  EXPECT_EQ(msgpack("ddffffffff"), "failed: not valid MessagePack: it is cut short");
}

TEST(Msgpack, Extensions) {
  EXPECT_EQ(msgpack("93 d6ff00000001 d7ff0000000c00000002 c70cff00000004ffffffffffffffff"),
            R"({"value":[{"sec":1,"nanosec":0},{"sec":2,"nanosec":3},{"sec":-1,"nanosec":4}]})");
  EXPECT_EQ(msgpack("d40701"), R"({"type":7,"data":"AQ=="})");
  EXPECT_EQ(msgpack("d4ff01"), "failed: not valid MessagePack: a timestamp has 1 byte");
}

TEST(Packed, DepthIsBounded) {
  EXPECT_EQ(cbor(repeated("81", 200'000)), "failed: not valid CBOR: it nests more than 1024 deep");
  EXPECT_EQ(cbor(repeated("c6", 200'000) + "01"), R"({"value":1})");
  EXPECT_EQ(cbor(repeated("7f", 200'000)),
            "failed: not valid CBOR: a string has a chunk of another type");
  EXPECT_EQ(msgpack(repeated("91", 200'000)),
            "failed: not valid MessagePack: it nests more than 1024 deep");
}

TEST(Packed, BytesAmongOtherTypesAreBase64) {
  EXPECT_EQ(rows({"cbor"}, {hex("4101"), hex("6161"), hex("814101")}),
            (Strings{R"({"value":"AQ=="})", R"({"value":"a"})", R"({"value":"[\"AQ==\"]"})"}));
}

TEST(Packed, FollowsAJsonSchema) {
  Format format = {"cbor", "T", "jsonschema",
                   R"({"properties":{"x":{"type":"number"},"s":{"type":"string"},
                       "b":{"type":"string","contentEncoding":"base64"}}})"};
  const std::string decoded = R"({"x":1,"s":null,"b":"AQ=="})";
  const std::string message = hex("a2 617801 61624101");
  EXPECT_EQ(types(format), "x:double,s:string,b:binary");
  EXPECT_EQ(rows(format, {message, hex("a2 617801 6162 624151"), hex("a1 6178 434e614e")}),
            (Strings{decoded, decoded, R"(failed: x: expected a number, not '"TmFO"')"}));
  expect_to_survive_mutation(format, message);

  format.message_encoding = "msgpack";
  const std::string twin = hex("83 a17801 a162c40101 a174 91d6ff00000001");
  EXPECT_EQ(row(format, twin), decoded);
  expect_to_survive_mutation(format, twin);
}

TEST(Packed, InferenceSurvivesEveryCutAndFlippedBit) {
  for (const auto& [encoding, digits] :
       {std::pair{"cbor", "bf 6161 9f01f93e00ff 6162 a1 01 d84d42feff 6163 5f4101ff ff"},
        std::pair{"msgpack", "83 a161 9201ca3f000000 a162 81 01 d6ff00000001 a163 c40101"}}) {
    const std::string message = hex(digits);
    Strings bent;
    for (size_t at = 0; at < message.size(); ++at) {
      EXPECT_TRUE(row({encoding}, message.substr(0, at)).ends_with("it is cut short")) << at;
      for (int bit = 0; bit < 8; ++bit) {
        bent.emplace_back(message)[at] = static_cast<char>(message[at] ^ 1 << bit);
      }
    }
    EXPECT_EQ(rows({encoding}, bent).size(), bent.size());
  }
}

}  // namespace
}  // namespace tailrace::decode
