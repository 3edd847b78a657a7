#include "views/robot/urdf.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "support/expect.h"

namespace tailrace::views::robot {
namespace {

using test::ok;
using testing::HasSubstr;

std::string error_of(std::string_view text) { return parse_urdf(text).status().message(); }

std::string repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string with_visual(std::string_view visual) {
  return concat("<robot><link name='a'><visual>", visual,
                "</visual></link><link name='b'/></robot>");
}

std::string joint(std::string_view name, std::string_view content) {
  return concat("<joint name='", name, "' type='revolute'><parent link='base'/><child link='", name,
                "'/>", content, "</joint>");
}

TEST(UrdfTest, ReadsNumbersAsPeopleTypeThem) {
  const auto robot = parse_urdf(
      "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<!DOCTYPE robot>" +
      with_visual("<origin xyz=''/><geometry><box size=' +1.\t.5\r\n 2E-1 '/></geometry>"));
  ASSERT_TRUE(ok(robot));
  ASSERT_TRUE(ok(robot->links[0].fault));
  const Vector3 size = std::get<Primitive>(robot->links[0].visuals[0].geometry).size;
  EXPECT_EQ(std::tuple(size.x, size.y, size.z), std::tuple(1, 0.5, 0.2));
}

TEST(UrdfTest, AFaultyVisualIsItsLinksAlone) {
  for (const auto& [visual, cause] : {
           std::pair("<geometry><box size='1 2'/></geometry>", R"(size="1 2" is not 3 numbers)"),
           {"<geometry><box size='1 2 3 4'/></geometry>", "is not 3 numbers"},
           {"<geometry><sphere radius='0,5'/></geometry>", R"(radius="0,5" is not 1 number)"},
           {"<geometry><sphere radius='nan'/></geometry>", "is not 1 number"},
           {"<geometry><cylinder radius='1'/></geometry>", R"(length="" is not 1 number)"},
           {"<origin rpy='${pi} 0 0'/>", R"(rpy="${pi} 0 0" is not 3 numbers)"},
           {"", "a visual has no box, cylinder, sphere or mesh"},
       }) {
    const auto robot = parse_urdf(with_visual(visual));
    ASSERT_TRUE(ok(robot));
    EXPECT_THAT(robot->links[0].fault.message(), testing::StartsWith(R"(the link "a": )"));
    EXPECT_THAT(robot->links[0].fault.message(), HasSubstr(cause));
    EXPECT_TRUE(ok(robot->links[1].fault));
  }
}

TEST(UrdfTest, SaysWhyATextIsNoRobot) {
  EXPECT_EQ(error_of(""), "it has no <robot> element");
  EXPECT_EQ(error_of("<sdf/>"), "it has no <robot> element");
  EXPECT_THAT(error_of("<robot>\n\n<link name='a'>"), HasSubstr("on line 3"));
  EXPECT_THAT(error_of("<robot><xacro:include/></robot>"), HasSubstr("expand them with xacro"));
  EXPECT_EQ(error_of("<robot><link/></robot>"), "a link has no name");
  EXPECT_EQ(error_of("<robot><link name='a'/><link name='a'/></robot>"),
            R"(two links are named "a")");
  EXPECT_THAT(error_of("<robot><joint name='j'/></robot>"), HasSubstr("lacks a parent or a child"));
}

TEST(UrdfTest, RefusesDeepNestingHoweverItIsSpelt) {
  for (const std::string_view level :
       {"<a>", "<a b='/>'>", "<a b = \"></a>\">", "<a><!-- </a> -->", "<a><![CDATA[</a>]]>",
        "<a><?x </a> ?>", "<a=\">", "<a><!--></a>-->"}) {
    EXPECT_THAT(error_of(repeated(level, 100'000)), HasSubstr("nested more than 64 deep")) << level;
  }
  EXPECT_THAT(error_of("<!DOCTYPE a [<!-- ]>" + repeated("<a>", 100'000)), HasSubstr("DOCTYPE"));
  EXPECT_TRUE(ok(parse_urdf(concat("<robot>", repeated("<a b='>'/><c></c>", 1000), "</robot>"))));
}

TEST(UrdfTest, DoesNotCopyAHugeNameAlongMimicJoints) {
  const auto robot =
      parse_urdf(concat("<robot><link name='base'/>",
                        joint("a", concat("<mimic joint='", repeated("x", 100'000), "'/>")),
                        joint("b", "<mimic joint='a'/>"), "</robot>"));
  ASSERT_TRUE(ok(robot));
  EXPECT_THAT(robot->joints[0].fault.message(), HasSubstr("is over 1024 bytes"));
  EXPECT_LT(robot->held_bytes(), 10'000);
}

TEST(UrdfTest, FollowsAChainOfMimicJoints) {
  const auto robot = parse_urdf(concat(
      "<robot>", joint("c", "<mimic joint='b' multiplier='3' offset='1'/>"),
      joint("b", "<mimic joint='a' multiplier='2' offset='10'/>"), joint("a", ""),
      joint("self", "<mimic joint='self'/>"), joint("flat", "<axis xyz='0 0 0'/>"), "</robot>"));
  ASSERT_TRUE(ok(robot));
  const Mimic mimic = robot->joints[0].mimic.value_or(Mimic());
  EXPECT_EQ(std::tuple(mimic.joint, mimic.multiplier, mimic.offset), std::tuple("a", 6, 31));
  EXPECT_EQ(robot->joints[3].fault.message(), R"(the joint "self" mimics others in a cycle)");
  EXPECT_EQ(robot->joints[4].fault.message(), R"(the joint "flat": its axis is zero)");
}

}  // namespace
}  // namespace tailrace::views::robot
