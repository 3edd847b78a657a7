#pragma once

#include <string>
#include <vector>

#include "decode/plan.h"

namespace tailrace::decode {

using Strings = std::vector<std::string>;

/// Each payload as a JSON object, or as "failed: <reason>". Also checks that the columns are sound
/// Arrow, and that asking for no field or for any one gives the same failures and values.
Strings rows(const Format& format, const Strings& payloads);
std::string row(const Format& format, const std::string& payload);

/// Such as "a:int32,b:[{c:string}]". The payloads matter only to a plan that needs inference.
std::string types(const Format& format, const Strings& payloads = {});

/// Why `format` does not compile.
std::string refusal(const Format& format);

/// Checks that a payload among many gives what it gives among few. The format must have a schema.
void expect_the_same_alone(const Format& format, const Strings& payloads);
/// As expect_the_same_alone(), for thousands of these payloads, half of them corrupted.
void expect_neighbours_to_change_nothing(const Format& format, const Strings& alike);

/// Cuts, pads and corrupts a sound `payload` and the schema in many ways. Checks all that rows()
/// does, and that the sound messages in between stay as they were.
void expect_to_survive_mutation(const Format& format, const std::string& payload);

/// The bytes that pairs of digits spell. Spaces are ignored.
std::string hex(std::string_view digits);

std::string repeated(std::string_view text, size_t times);

}  // namespace tailrace::decode
