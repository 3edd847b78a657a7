#include "live/gate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/percent_encoding.h"
#include "support/expect.h"

namespace tailrace::live {
namespace {

using testing::HasSubstr;

/// The HTTP status of the refusal, or 0.
unsigned verdict(const Admission& admission, const Gate::Caller& caller) {
  return Gate::create(admission)->check(caller).value_or(Gate::Refusal()).http_status;
}

std::string error_of(const Admission& admission) {
  return Gate::create(admission).status().message();
}

TEST(Gate, OnlyLoopbackIsOpenUnasked) {
  for (const char* host : {"127.0.0.1", "127.8.0.1", "::1", "localhost"}) {
    EXPECT_TRUE(test::ok(Gate::create({host}))) << host;
  }
  for (const char* host : {"0.0.0.0", "::", "192.0.2.7", "::ffff:192.0.2.7"}) {
    EXPECT_THAT(error_of({host}), HasSubstr("give a token"));
    EXPECT_TRUE(test::ok(Gate::create({host, "secret"})));
    EXPECT_TRUE(test::ok(Gate::create({.host = host, .no_token = true})));
  }
}

TEST(Gate, NamesWhatIsWrongWithItsOptions) {
  EXPECT_THAT(error_of({""}), HasSubstr("IP address"));
  EXPECT_THAT(error_of({"robot.example"}), HasSubstr("IP address"));
  EXPECT_THAT(error_of({.token = "a b"}), HasSubstr("no space"));
  EXPECT_THAT(error_of({.token = "a", .no_token = true}), HasSubstr("not both"));
  for (const char* origin :
       {"*", "null", "example.org", "https://example.org/app", "https://*.org"}) {
    EXPECT_THAT(error_of({.allow_origins = {origin}}), HasSubstr("an origin is such as")) << origin;
  }
}

TEST(Gate, ANameThatOnlyPointsHereIsRefused) {
  for (const char* host : {"localhost:1", "LOCALHOST", "127.0.0.1:8765", "[::1]:8765"}) {
    EXPECT_EQ(verdict({}, {host}), 0U) << host;
  }
  for (const char* host :
       {"", "site.example", "localhost.site.example", "127.0.0.1.example", "192.0.2.7"}) {
    EXPECT_EQ(verdict({}, {host}), 403U) << host;
  }
  const Admission open{.host = "0.0.0.0", .no_token = true, .allow_hosts = {"R7.example"}};
  EXPECT_EQ(verdict(open, {"192.0.2.7:8765"}), 0U);
  EXPECT_EQ(verdict(open, {"r7.example:8765"}), 0U);
  EXPECT_EQ(verdict(open, {"site.example:8765", "http://site.example:8765"}), 403U);
}

TEST(Gate, OnlyItsOwnPageAndTheListedOnesGetIn) {
  const Admission admission{.allow_origins = {"https://Tool.example/"}};
  EXPECT_EQ(verdict(admission, {"localhost:1", "http://localhost:1"}), 0U);
  EXPECT_EQ(verdict(admission, {"localhost:1", "https://tool.example"}), 0U);
  for (const char* origin :
       {"null", "http://localhost:2", "http://tool.example", "https://tool.example.org"}) {
    EXPECT_EQ(verdict(admission, {"localhost:1", origin}), 403U) << origin;
  }
}

TEST(Gate, ATokenMustBeWhole) {
  const Admission admission{"0.0.0.0", "abc"};
  EXPECT_EQ(verdict(admission, {"any.example", "", "abc"}), 0U);
  EXPECT_EQ(verdict(admission, {"any.example", "https://site.example", "abc"}), 403U);
  for (const char* guess : {"", "ab", "abd", "abcabc"}) {
    EXPECT_EQ(verdict(admission, {"localhost", "", guess}), 401U) << guess;
  }
}

TEST(Gate, FindsTheTokenInAHeaderOrAQuery) {
  EXPECT_EQ(token_in("Bearer a+b", "token=c"), "a+b");
  EXPECT_EQ(token_in("", "x=1&token=" + percent_encode("a&b=%/") + "&y=2"), "a&b=%/");
  EXPECT_EQ(token_in("", "token=50%"), "50%");
  EXPECT_EQ(token_in("Basic abc", "mytoken=abc"), "");
}

}  // namespace
}  // namespace tailrace::live
