#include "decode/harness.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/type.h>
#include <gtest/gtest.h>

#include <fstream>
#include <numeric>
#include <random>

#include "columns/format.h"

namespace tailrace::decode {
namespace {

/// Holds each payload in an allocation of just its size, so that a sanitizer sees any overrun.
class Payloads {
 public:
  explicit Payloads(const Strings& payloads) {
    for (const std::string& payload : payloads) {
      const Bytes bytes = to_bytes(payload);
      views_.emplace_back(copies_.emplace_back(bytes.begin(), bytes.end()));
    }
  }
  std::span<const Bytes> views() const { return views_; }

 private:
  std::vector<std::vector<std::byte>> copies_;
  std::vector<Bytes> views_;
};

Result<std::shared_ptr<const Plan>> plan_for(const Format& format, const Payloads& payloads) {
  auto plan = compile(format);
  if (plan.ok() && (*plan)->needs_inference()) return (*plan)->infer(payloads.views());
  return plan;
}

Strings failures_of(const Decoded& decoded) {
  Strings failures;
  for (const auto& [row, reason] : decoded.failures) failures.push_back(concat(row, ' ', reason));
  return failures;
}

Strings values_of(const Column& column) {
  EXPECT_EQ(arrow::MakeArray(column)->ValidateFull().ToString(), "OK");
  Strings values(column->length);
  for (int64_t row = 0; row < column->length; ++row) {
    JsonWriter json(values[row]);
    columns::write_json(json, *column, row);
  }
  return values;
}

/// The values of `field`, which must be the same when it is decoded alone.
Strings checked_values(const Plan& plan, const Payloads& payloads, const Decoded& all, int field) {
  const Decoded alone = *plan.decode(payloads.views(), {&field, 1});
  Strings values = values_of(all.columns[field]);
  EXPECT_EQ(values.size(), payloads.views().size());
  EXPECT_EQ(values_of(alone.columns.at(0)), values);
  EXPECT_EQ(failures_of(alone), failures_of(all));
  EXPECT_TRUE(all.columns[field]->type->Equals(plan.fields()[field]->type()));
  for (const Failure& failure : all.failures) EXPECT_EQ(values.at(failure.row), "null");
  return values;
}

std::string spell(const Fields& fields);

std::string spell(const ColumnType& type) {
  if (type->id() == arrow::Type::LIST) return concat('[', spell(type->field(0)->type()), ']');
  if (type->id() == arrow::Type::STRUCT) return concat('{', spell(type->fields()), '}');
  return type->ToString();
}

std::string spell(const Fields& fields) {
  Strings parts;
  for (const auto& field : fields)
    parts.push_back(concat(field->name(), ':', spell(field->type())));
  return join(parts, ",");
}

std::string mutated(std::string bytes, std::mt19937& random) {
  for (auto edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const size_t at = random() % bytes.size();
    switch (random() % 6) {
      case 0: bytes.resize(at); break;
      case 1: bytes.erase(at, 1 + random() % 4); break;
      case 2: bytes.insert(at, bytes.substr(random() % bytes.size(), 1 + random() % 8)); break;
      case 3: bytes[at] = '\xFF'; break;
      default: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
    }
  }
  return bytes;
}

/// fuzz/seeds.py collects the first cases of each test, in the form that fuzz/decoders.cc reads.
void keep_as_seed(const Format& format, const Strings& payloads) {
  static std::map<const testing::TestInfo*, int> kept;
  static int count = 0;
  const char* folder = ::secure_getenv("TAILRACE_SEEDS");
  if (folder == nullptr || ++kept[testing::UnitTest::GetInstance()->current_test_info()] > 20)
    return;
  Strings parts = {format.message_encoding, format.schema_name, format.schema_encoding,
                   format.schema_data};
  std::copy_n(payloads.begin(), std::min<size_t>(payloads.size(), 6), std::back_inserter(parts));
  std::ofstream(concat(folder, '/', count++), std::ios::binary) << join(parts, "\n@@@\n");
}

}  // namespace

Strings rows(const Format& format, const Strings& payloads) {
  keep_as_seed(format, payloads);
  const Payloads held(payloads);
  const auto compiled = plan_for(format, held);
  if (!compiled.ok()) return {compiled.status().message()};
  const Plan& plan = **compiled;
  std::vector<int> wanted(plan.fields().size());
  std::iota(wanted.begin(), wanted.end(), 0);
  const Decoded all = *plan.decode(held.views(), wanted);
  EXPECT_EQ(failures_of(*plan.decode(held.views(), {})), failures_of(all));

  Strings objects(payloads.size(), "{");
  for (const int field : wanted) {
    const Strings values = checked_values(plan, held, all, field);
    for (size_t i = 0; i < objects.size(); ++i) {
      append(objects[i], field == 0 ? "\"" : ",\"", plan.fields()[field]->name(),
             "\":", values.at(i));
    }
  }
  for (std::string& object : objects) object += '}';
  for (const auto& [index, reason] : all.failures) objects[index] = "failed: " + reason;
  return objects;
}

std::string row(const Format& format, const std::string& payload) {
  return rows(format, {payload})[0];
}

std::string types(const Format& format, const Strings& payloads) {
  const auto plan = plan_for(format, Payloads(payloads));
  return plan.ok() ? spell((*plan)->fields()) : plan.status().message();
}

std::string refusal(const Format& format) { return compile(format).status().message(); }

void expect_the_same_alone(const Format& format, const Strings& payloads) {
  const Strings together = rows(format, payloads);
  ASSERT_EQ(together.size(), payloads.size());
  // So few at once are each read in full, with no stencil.
  constexpr size_t few = 50;
  for (size_t first = 0; first < payloads.size(); first += few) {
    const auto part = std::span(payloads).subspan(first, std::min(few, payloads.size() - first));
    const Strings apart = rows(format, {part.begin(), part.end()});
    for (size_t i = 0; i < part.size(); ++i) ASSERT_EQ(together[first + i], apart[i]) << part[i];
  }
}

void expect_neighbours_to_change_nothing(const Format& format, const Strings& alike) {
  std::mt19937 random(static_cast<uint32_t>(alike.size()));
  Strings payloads;
  for (int i = 0; i < 4000; ++i) {
    const std::string& payload = alike[random() % alike.size()];
    payloads.push_back(i > 100 && i % 2 == 0 ? mutated(payload, random) : payload);
  }
  expect_the_same_alone(format, payloads);
}

void expect_to_survive_mutation(const Format& format, const std::string& payload) {
  std::mt19937 random(static_cast<uint32_t>(payload.size()));
  Strings payloads;
  for (int i = 0; i < 500; ++i) {
    payloads.push_back(payload);
    payloads.push_back(mutated(payload, random));
  }
  const Strings decoded = rows(format, payloads);
  ASSERT_EQ(decoded.size(), payloads.size());
  ASSERT_TRUE(decoded[0].starts_with('{')) << decoded[0];
  int failures = 0;
  for (size_t i = 0; i < decoded.size(); i += 2) {
    ASSERT_EQ(decoded[i], decoded[0]);
    failures += decoded[i + 1].starts_with("failed") ? 1 : 0;
  }
  EXPECT_GT(failures, 50);
  if (!(*compile(format))->needs_inference()) expect_the_same_alone(format, payloads);

  for (int i = 0; i < 100; ++i) {
    Format bent = format;
    bent.schema_data = mutated(format.schema_data, random);
    EXPECT_FALSE(row(bent, payload).empty());
  }
}

std::string hex(std::string_view digits) {
  std::string packed(digits);
  std::erase(packed, ' ');
  EXPECT_EQ(packed.size() % 2, 0) << digits;
  std::string bytes;
  for (size_t i = 0; i < packed.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(packed.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

std::string repeated(std::string_view text, size_t times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

}  // namespace tailrace::decode
