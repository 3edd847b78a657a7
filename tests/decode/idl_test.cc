#include <gtest/gtest.h>

#include "base/text.h"
#include "decode/harness.h"
#include "decode/idl_symbols.h"

namespace tailrace::decode {
namespace {

Format omg(std::string schema, std::string name = "Top") {
  return {"cdr", std::move(name), "omgidl", std::move(schema)};
}

std::string why_not(const std::string& schema) {
  return refusal(omg(schema)).substr(std::string_view("cannot use the schema 'Top': ").size());
}

TEST(Idl, BuiltInTypes) {
  EXPECT_EQ(
      types(omg(R"(struct Top { boolean a; octet b; char c; wchar d; short e; unsigned short f;
      long g; unsigned long h; long long i; unsigned long long j; float k; double l; long double m;
      int8 n; uint64 o; string<4> p; wstring<(8 >> 1)> q; char r[2][3], s; sequence<sequence<long, 2>> t;
      map<string, sequence<octet>, 5> u; long _struct; };)")),
      "a:bool,b:uint8,c:uint8,d:uint16,e:int16,f:uint16,g:int32,h:uint32,i:int64,j:uint64,"
      "k:float,l:double,m:binary,n:int8,o:uint64,p:string,q:string,r:[binary],s:uint8,"
      "t:[[int32]],u:[{key:string,value:binary}],struct:int32");
}

TEST(Idl, ModulesAliasesAndInheritance) {
  const std::string schema = R"(
    struct T { long outer; };
    module a {
      struct T { short inner; };
      module b { typedef T Near, Pair[2]; struct Base { ::T far; }; };
    };
    module a { struct Top : b::Base { b::Near near; b::Pair pair; struct In { long n; } in; }; };)";
  for (const char* name : {"a::Top", "::a::Top", "a/Top"}) {
    EXPECT_EQ(types(omg(schema, name)),
              "far:{outer:int32},near:{inner:int16},pair:[{inner:int16}],in:{n:int32}");
  }
}

TEST(Idl, PassesOverWhatDoesNotAffectTheBytes) {
  const std::string schema = R"idl(
    #ifndef GUARD
    #define LONG_MACRO \
       struct Top {};
    /* struct Top {}; */ // struct Top {};
    @annotation Note { string text default ";"; };
    interface Service { void call(in long n); };
    const string TEXT = "a;\"b"; const double REAL = -1.5e-3; struct Top;
    struct T { long n; };
    @verbatim(language="comment", text=")" "(") @my::note
    struct Top { @key @range(min=0, max=(1)) long a; @key ::T t; @non_serialized long b; };
    #endif)idl";
  EXPECT_EQ(types(omg(schema)), "a:int32,t:{n:int32}");
}

TEST(Idl, ConstantExpressions) {
  const auto size_is = [](std::string_view expression, size_t size) {
    const Format format = omg(concat("struct Top { int8 a[", expression, "]; };",
                                     "module m { const long TWO = ONE * 2; const short ONE = 1; "
                                     "enum E { A, @value(TWO + 3) B, C }; };"));
    EXPECT_EQ(row(format, hex("00010000") + std::string(size, '\0')),
              concat(R"({"a":[)", repeated("0,", size - 1), "0]}"))
        << expression;
  };
  size_is("1 + m::TWO * 3 - 2 - 1", 4);
  size_is("(1 + 2) << 2 >> 1 | 1", 7);
  size_is("0x1F & ~010 ^ 1", 22);
  size_is("-7 / -2 + 7 % 4", 6);
  size_is("m::C + m::E::B", 11);
  size_is(R"('b' - L'\x60' + '\n' + TRUE)", 13);
}

TEST(Idl, HashesNamesAsMd5Does) {
  // The digests begin d41d8cd9, 90015098 and 7707d6ae.
  EXPECT_EQ(idl::hashed_id(""), 0x098C'1DD4);
  EXPECT_EQ(idl::hashed_id("abc"), 0x0850'0190);
  EXPECT_EQ(idl::hashed_id(std::string(1'000'000, 'a')), 0x0ED6'0777);
}

TEST(Idl, Ros2FilesComeInAnyOrderAndGiveTheColumnsOfTheMsg) {
  const auto file = [](std::string_view name, std::string_view body) {
    return concat(std::string(80, '='), "\nIDL: p/msg/", name, "\n#include \"other.idl\"\n",
                  "module p { module msg { typedef double double__2[2];", body, "}; };\n");
  };
  const Format idl = {
      "cdr", "p/msg/Top", "ros2idl",
      file("Top",
           "struct Top { p::msg::None none; double__2 at; sequence<double> xs; wstring w; };") +
          file("None", "struct None { uint8 structure_needs_at_least_one_member; };")};
  EXPECT_EQ(types(idl),
            types({"cdr", "p/msg/Top", "ros2msg",
                   "None none\nfloat64[2] at\nfloat64[] xs\nwstring w\n===\nMSG: p/None"}));
  const std::string rest = "000000000000e03f 000000000000f03f 00000000 01000000 61000000";
  const std::string plain = hex("00010000 0000000000000000" + rest);
  // The second has the spare bytes that rmw_serialize leaves.
  EXPECT_EQ(rows(idl, {plain, plain + "12345678", hex("00070000 00000000" + rest)}),
            Strings(3, R"({"none":{},"at":[0.5,1],"xs":[],"w":"a"})"));
  expect_to_survive_mutation(idl, plain);
  EXPECT_EQ(
      row({"cdr", "T", "ros2idl", "enum E { A, B }; struct T { E e; };"}, hex("00010000 01000000")),
      R"({"e":"B"})");
}

TEST(Idl, NamesWhatIsWrong) {
  EXPECT_EQ(why_not(""), "it defines no type of that name");
  EXPECT_EQ(why_not("enum Top { A };"), "the type of that name is no struct or union");
  EXPECT_EQ(why_not("struct Top { long a }\n;"), "expected ';' at '}'");
  EXPECT_EQ(why_not("struct Top { long a;"), "expected '}' at its end");
  EXPECT_EQ(why_not("int32 a"), "expected a definition at 'int32 a'");
  EXPECT_EQ(why_not("/* a"), "a comment or literal has no end: '/* a'");
  EXPECT_EQ(why_not("struct Top { T a; };"), "it does not define 'T', which 'Top' uses");
  EXPECT_EQ(why_not("struct Top { long a[N]; };"), "it does not define the constant 'N'");
  EXPECT_EQ(why_not("struct Top { long a[1 / 0]; };"), "a constant divides by zero");
  EXPECT_EQ(why_not("struct Top { long a[-1]; };"), "the array 'a' cannot have -1 items");
  EXPECT_EQ(why_not("struct Top { long a, a; };"), "'Top' has two fields named 'a'");
  EXPECT_EQ(why_not("struct Top { long a; @id(0) long b; };"),
            "'Top' has two members with the id 0");
  EXPECT_EQ(why_not("union Top switch (float) { case 1: long a; };"),
            "the discriminator of 'Top' is not an integer");
  EXPECT_EQ(why_not("union Top switch (long) { case 1: long a; case 1: long b; };"),
            "'Top' has two cases with one label");
  EXPECT_EQ(why_not("@bit_bound(33) enum E { A }; struct Top { E e; };"), "'E' has 33 bits");
}

TEST(Idl, HostileSchemasAreBounded) {
  EXPECT_EQ(why_not("struct Top { sequence<Top> children; };"), "'Top' contains itself");
  EXPECT_EQ(why_not("typedef A B; typedef B A; struct Top { A a; };"), "'A' contains itself");
  EXPECT_EQ(why_not(repeated(";", 1'100'000)), "it has more than 1048576 tokens");
  for (const std::string& deep :
       {repeated("module m {", 100'000), "struct Top {" + repeated("sequence<", 100'000),
        "struct Top { long a" + repeated("[1]", 100'000) + "; };"}) {
    EXPECT_EQ(why_not(deep), "it nests more than 32 deep");
  }

  std::string structs = "struct Top { T0 a; }; struct T30 {};";
  std::string sums = "struct Top { long a[N0]; }; const long N30 = 1;";
  for (int i = 0; i < 30; ++i) {
    append(structs, "struct T", i, "{ T", i + 1, " a, b; };");
    append(sums, "const long N", i, "= N", i + 1, "| N", i + 1, ";");
  }
  EXPECT_EQ(why_not(structs), "it has more than 16384 fields");
  for (const std::string& involved :
       {sums, std::string("const long N = N; struct Top { long a[N]; };"),
        "struct Top { long a[" + repeated("-", 100'000) + "1]; };"}) {
    EXPECT_EQ(why_not(involved),
              "its types or constants are defined by themselves, or by too many others");
  }
}

}  // namespace
}  // namespace tailrace::decode
