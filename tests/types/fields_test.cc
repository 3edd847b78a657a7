#include "tailrace/fields.h"

#include <gmock/gmock.h>

#include <limits>
#include <list>

#include "tailrace/types/geometry.h"
#include "types/harness.h"

namespace rover {
namespace {

enum class Mode : int8_t { unknown = -1, idle = 0, driving = 1, parked = idle };
enum class Health { unknown = 1, good };
enum class Gear : int16_t { reverse = -1 };

struct Robot {
  struct Leg {
    float angle = 0;
  };
  std::vector<Leg> legs;
  Mode mode = Mode::idle;
  std::vector<Health> health;
  Gear gear = Gear::reverse;
};

template <typename T>
struct Holder {
  T value;
  TAILRACE_FIELDS("rover::Holder<T>", value);
};

struct Tree {
  int value = 0;
  std::vector<Tree> children;
  TAILRACE_FIELDS("Tree", value, children);
};

class Odometer {
 public:
  explicit Odometer(double metres) : metres_(metres) {}
  double metres() const { return metres_; }

 private:
  double metres_;
};

}  // namespace
}  // namespace rover

TAILRACE_ENUM(rover::Mode, unknown, idle, driving, parked);
TAILRACE_ENUM(rover::Health, unknown, good);
TAILRACE_FIELDS_OF(rover::Robot::Leg, angle);
TAILRACE_FIELDS_OF(rover::Robot, legs, mode, health, gear);

template <>
inline constexpr auto tailrace::field_table<rover::Odometer> = FieldTable(
    "rover.Odometer", field("metres", &rover::Odometer::metres, 300),
    field("kilometres", [](const rover::Odometer& odometer) { return odometer.metres() / 1000; }));

namespace tailrace::test {
namespace {

template <typename T>
std::string as_member(T value) {
  return read_back(rover::Holder<T>{std::move(value)});
}

template <typename... Integer>
void expect_limits() {
  const auto expect = [](auto value) {
    EXPECT_EQ(as_member(std::optional(value)), "value: " + std::to_string(value));
  };
  (expect(std::numeric_limits<Integer>::min()), ...);
  (expect(std::numeric_limits<Integer>::max()), ...);
}

TEST(Fields, KeepIntegersOfEveryWidth) {
  expect_limits<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>();
  for (int bit = 0; bit < 64; ++bit) {
    const uint64_t value = uint64_t{1} << bit;
    EXPECT_EQ(as_member(value), "value: " + std::to_string(value));
  }
}

TEST(Fields, KeepScalarsTextAndBytes) {
  EXPECT_EQ(as_member(true), "value: true");
  EXPECT_EQ(as_member(1.5F), "value: 1.5");
  EXPECT_EQ(as_member(-24.1), "value: -24.1");
  EXPECT_EQ(as_member(std::string(200, 'a')), "value: \"" + std::string(200, 'a') + '"');
  EXPECT_EQ(as_member(std::string_view()), "");
  EXPECT_EQ(as_member(std::vector{std::byte{0}, std::byte{255}}), R"(value: "\000\377")");
}

TEST(Fields, EndACharArrayAtItsZeroOrItsEnd) {
  using Name = rover::Holder<char[3]>;  // NOLINT(modernize-avoid-c-arrays)
  EXPECT_EQ(read_back(Name{{'a', 0, 'c'}}), R"(value: "a")");
  EXPECT_EQ(read_back(Name{{'a', 'b', 'c'}}), R"(value: "abc")");
}

TEST(Fields, TellAnAbsentOptionalFromZero) {
  EXPECT_EQ(as_member(std::optional<double>()), "");
  EXPECT_EQ(as_member(std::optional(0.0)), "value: 0");
  EXPECT_EQ(as_member(std::optional<std::string>("")), R"(value: "")");
  EXPECT_EQ(as_member(std::optional(Vector3{1, 2, 3})), "value { x: 1 y: 2 z: 3 }");
}

TEST(Fields, KeepLists) {
  const std::array floats = {1.5F, 0.0F};
  EXPECT_EQ(as_member(floats), "value: [1.5, 0]");
  EXPECT_EQ(as_member(std::span(floats)), "value: [1.5, 0]");
  EXPECT_EQ(as_member(std::list{1.0, 2.0}), "value: [1, 2]");
  EXPECT_EQ(as_member(std::vector<double>()), "");
  EXPECT_EQ(as_member(std::vector<int16_t>{-300, 0, 5}), "value: [-300, 0, 5]");
  EXPECT_EQ(as_member(std::vector{true, false}), "value: [true, false]");
  EXPECT_EQ(as_member(std::vector<std::string>{"a", ""}), R"(value: "a" value: "")");
}

TEST(Fields, PackNumbers) {
  using Doubles = rover::Holder<std::vector<double>>;
  EXPECT_EQ(Encoder<Doubles>::size({std::vector<double>(100)}, 0), 1 + 2 + 800);
}

TEST(Fields, DescribeStructsAndEnumsFromOutside) {
  using namespace rover;
  const Robot robot = {{{0.5F}, {}}, Mode::unknown, {Health::unknown, Health::good}, Gear::reverse};
  EXPECT_EQ(read_back(robot),
            "legs { angle: 0.5 } legs { } mode: unknown health: [unknown, good] gear: -1");
  EXPECT_EQ(Encoder<Robot>::schema().name, "rover.Robot");
  EXPECT_THAT(Encoder<Robot>::field_names(),
              testing::ElementsAre("legs", "mode", "health", "gear"));
}

TEST(Fields, LetAStructHoldItsOwnKind) {
  rover::Tree tree = {.value = 1};
  tree.children.emplace_back(2).children.emplace_back(3);
  EXPECT_EQ(read_back(tree), "value: 1 children { value: 2 children { value: 3 } }");
}

TEST(Fields, TakeFunctionsAndNumbers) {
  EXPECT_EQ(read_back(rover::Odometer(1500)), "kilometres: 1.5 metres: 1500");
}

static_assert(!Loggable<int> && !Loggable<std::string> && !Loggable<rover::Mode>);

}  // namespace
}  // namespace tailrace::test
