#include <gtest/gtest.h>

#include "base/text.h"
#include "decode/harness.h"

namespace tailrace::decode {
namespace {

Format omg(std::string schema) { return {"cdr", "Top", "omgidl", std::move(schema)}; }

Strings decoded(const std::string& schema, Strings payloads) {
  for (std::string& payload : payloads) payload = hex(payload);
  return rows(omg(schema), payloads);
}

/// `payloads` are one value as Fast CDR 2 wrote it, in both versions and byte orders.
void expect_fast_cdr(std::string_view form, const Strings& payloads) {
  const std::string schema =
      concat("@bit_bound(8) enum Gear { LOW, HIGH }; enum Mode { IDLE, GO };", form,
             " union U switch (short) { case 1: long n; case 2: double x; };", form,
             " struct Top { Gear gear; wstring w; @optional long none; @optional long some; U u;"
             "              sequence<Mode> modes; map<string, short> m[1]; double last; };");
  EXPECT_EQ(
      rows(omg(schema), payloads),
      Strings(4, R"({"gear":"HIGH","w":"éa","none":null,"some":7,"u":{"_d":2,"n":null,"x":2.5},)"
                 R"("modes":["GO"],"m":[[{"key":"k","value":3}]],"last":-0.75})"));
  expect_to_survive_mutation(omg(schema), payloads[1]);
  expect_to_survive_mutation(omg(schema), payloads[2]);
}

TEST(Xcdr, FastCdrFinal) {
  expect_fast_cdr("@final",
                  {hex("00010000 01000000 02000000 e9006100 02000000 03000400 07000000 02000000"
                       "00000000 00000440 01000000 01000000 01000000 02000000 6b000300 00000000"
                       "00000000 0000e8bf"),
                   hex("00000000 01000000 00000002 00e90061 00020000 00030004 00000007 00020000"
                       "40040000 00000000 00000001 00000001 00000001 00000002 6b000003 00000000"
                       "bfe80000 00000000"),
                   hex("00070000 01000000 02000000 e9006100 00010000 07000000 02000000 00000000"
                       "00000440 01000000 01000000 0c000000 01000000 02000000 6b000300 00000000"
                       "0000e8bf"),
                   hex("00060000 01000000 00000002 00e90061 00010000 00000007 00020000 40040000"
                       "00000000 00000001 00000001 0000000c 00000001 00000002 6b000003 bfe80000"
                       "00000000")});
}

TEST(Xcdr, FastCdrAppendable) {
  expect_fast_cdr("@appendable",
                  {hex("00010000 01000000 02000000 e9006100 02000000 03000400 07000000 02000000"
                       "00000000 00000440 01000000 01000000 01000000 02000000 6b000300 00000000"
                       "00000000 0000e8bf"),
                   hex("00000000 01000000 00000002 00e90061 00020000 00030004 00000007 00020000"
                       "40040000 00000000 00000001 00000001 00000001 00000002 6b000003 00000000"
                       "bfe80000 00000000"),
                   hex("00090000 44000000 01000000 02000000 e9006100 00010000 07000000 0c000000"
                       "02000000 00000000 00000440 01000000 01000000 0c000000 01000000 02000000"
                       "6b000300 00000000 0000e8bf"),
                   hex("00080000 00000044 01000000 00000002 00e90061 00010000 00000007 0000000c"
                       "00020000 40040000 00000000 00000001 00000001 0000000c 00000001 00000002"
                       "6b000003 bfe80000 00000000")});
}

TEST(Xcdr, FastCdrMutable) {
  expect_fast_cdr("@mutable",
                  {hex("00030000 00000100 01000000 01000800 02000000 e9006100 03000400 07000000"
                       "04001800 00000200 02000000 02000800 00000000 00000440 023f0000 05000800"
                       "01000000 01000000 06000c00 01000000 02000000 6b000300 07000800 00000000"
                       "0000e8bf 023f0000"),
                   hex("00020000 00000001 01000000 00010008 00000002 00e90061 00030004 00000007"
                       "00040018 00000002 00020000 00020008 40040000 00000000 3f020000 00050008"
                       "00000001 00000001 0006000c 00000001 00000002 6b000003 00070008 bfe80000"
                       "00000000 3f020000"),
                   hex("000b0000 64000000 00000000 01000000 01000030 02000000 e9006100 03000020"
                       "07000000 04000050 14000000 00000010 02000000 02000030 00000000 00000440"
                       "05000060 01000000 01000000 06000050 0c000000 01000000 02000000 6b000300"
                       "07000030 00000000 0000e8bf"),
                   hex("000a0000 00000064 00000000 01000000 30000001 00000002 00e90061 20000003"
                       "00000007 50000004 00000014 10000000 00020000 30000002 40040000 00000000"
                       "60000005 00000001 00000001 50000006 0000000c 00000001 00000002 6b000003"
                       "30000007 bfe80000 00000000")});
}

TEST(Xcdr, TellsTheSpellingsOfAWideStringApart) {
  const std::string schema = "@appendable struct Top { wstring w; long n; };";
  EXPECT_EQ(decoded(schema, {"00010000 06000000 61003dd800de 0000 07000000",
                             "00010000 03000000 61003dd800de 0000 07000000",
                             "00010000 03000000 61000000 3dd80000 00de0000 07000000",
                             "00000000 00000003 00000061 0001f600 00000000 00000007",
                             "00090000 10000000 06000000 61003dd800de 0000 07000000"}),
            Strings(5, R"({"w":"a😀","n":7})"));
  EXPECT_EQ(decoded(schema, {"00010000 02000000 6100 0000 07000000",
                             "00010000 02000000 6100 6200 07000000"}),
            (Strings{R"({"w":"a","n":7})", R"({"w":"ab","n":7})"}));
}

TEST(Xcdr, AnEnumsWidthDoesNotDecideTheAlignment) {
  const std::string rest = "0100 0400 07000000 00000000 000000000000e03f";
  EXPECT_EQ(
      decoded("@bit_bound(8) enum E { A, B }; struct Top { E e[2]; @optional long n; double x; };",
              {"00010000 0101 0000" + rest,
               "00010000 01000000 01000000 0100 0400 07000000 000000000000e03f"}),
      Strings(2, R"({"e":["B","B"],"n":7,"x":0.5})"));
}

TEST(Xcdr, AFailureIsToldInTheDialectThatGotFurthest) {
  EXPECT_EQ(
      decoded("struct Top { wstring w; string s; };", {"00010000 01000000 6100 0000 01000000 62"}),
      Strings{"failed: s: a string lacks its terminator"});
}

TEST(Xcdr, ADelimitedTypeMayHaveGainedOrLostMembers) {
  EXPECT_EQ(
      decoded("@appendable struct In { long a; long b; }; @final struct Top { In in; octet c; };",
              {"00070000 04000000 01000000 09", "00070000 0c000000 01000000 02000000 03000000 09",
               "00070000 06000000 01000000 0200 09", "00070000 ff000000 01000000"}),
      (Strings{R"({"in":{"a":1,"b":null},"c":9})", R"({"in":{"a":1,"b":2},"c":9})",
               "failed: in.b: runs past the size that the message gives it",
               "failed: in: runs past the end of the message"}));
}

TEST(Xcdr, PlainMessagesMustBeOfTheirSize) {
  EXPECT_EQ(decoded("@appendable struct Top { long a; octet b; };",
                    {"00010003 01000000 02 000000", "00110000 01000000 02", "00010000 01000000",
                     "00010000 01000000 02 0000", "0001"}),
            (Strings{R"({"a":1,"b":2})", R"({"a":1,"b":2})",
                     "failed: b: runs past the end of the message",
                     "failed: the message is 2 bytes longer than its schema says",
                     "failed: the message is too short for a CDR header"}));
}

TEST(Xcdr, ParametersComeInAnyOrder) {
  const std::string schema = "@mutable struct Top { @id(5) long a; long b; long c; };";
  EXPECT_EQ(
      decoded(schema, {"000b0000 18000000 06000020 02000000 63000020 ffffffff 05000020 01000000",
                       "00030000 0600 0400 02000000 0580 0400 ffffffff 037f 0000 0500 0400 "
                       "01000000 023f 0000"}),
      Strings(2, R"({"a":1,"b":2,"c":null})"));
  EXPECT_EQ(decoded(schema, {"000b0000 08000000 630000a0 00000000",
                             "000b0000 10000000 05000020 01000000 05000020 01000000",
                             "000b0000 0c000000 05000030 01000000 00000000",
                             "00030000 0500 0400 01000000", "00030000 013f 0400 00000000"}),
            (Strings{"failed: the schema lacks the member with id 99, which must be understood",
                     "failed: a: comes twice", "failed: a: is 4 bytes longer than its schema says",
                     "failed: runs past the end of the message",
                     "failed: an extended parameter header is not of 8 bytes"}));
}

TEST(Xcdr, UnionsOfEachKindOfDiscriminator) {
  EXPECT_EQ(decoded(R"(enum E { A, @value(-2) B };
      union ByEnum switch (E) { case B: octet b; };
      union ByFlag switch (boolean) { case TRUE: octet yes; };
      union ByChar switch (char) { case 'x': octet x; default: octet other; };
      struct Top { ByEnum e[2]; ByFlag f; ByChar c; };)",
                    {"00010000 feffffff 01000000 09000000 00 7802"}),
            Strings{R"({"e":[{"_d":"B","b":1},{"_d":"9","b":null}],"f":{"_d":false,"yes":null},)"
                    R"("c":{"_d":120,"x":2,"other":null}})"});
  EXPECT_EQ(decoded("union Top switch (long) { case 1: short n; };",
                    {"00010000 01000000 0500", "000b0000 00000000"}),
            (Strings{R"({"_d":1,"n":5})", "failed: a union lacks its discriminator"}));
}

TEST(Xcdr, BitsetsAndLongDoubles) {
  EXPECT_EQ(
      decoded(
          "bitset A { bitfield<3> x, y; }; bitset B : A { bitfield<2>; bitfield<1, boolean> z; };"
          "struct Top { B b; long double d; };",
          {"00070000 0101 0000 00000000000000000000000000 00ff3f"}),
      Strings{R"({"b":257,"d":"AAAAAAAAAAAAAAAAAAD/Pw=="})"});
}

TEST(Xcdr, AHostileCountAllocatesNothing) {
  const Strings huge = {"00010000 ffffffff"};
  for (const char* item : {"string", "double", "octet", "sequence<long>"}) {
    EXPECT_EQ(decoded(concat("struct Top { sequence<", item, " > xs; };"), huge),
              Strings{"failed: xs: runs past the end of the message"});
  }
  EXPECT_EQ(decoded("struct None {}; struct Top { sequence<None> xs; };", huge),
            Strings{"failed: xs: holds too many items for a message of its size"});
}

}  // namespace
}  // namespace tailrace::decode
