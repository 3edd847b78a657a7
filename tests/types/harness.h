#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tailrace/encoder.h"

namespace tailrace::test {

/// What libprotobuf reads from `payload` with only `schema` to go by, in its text format on one
/// line. Any fault in either fails the test.
std::string read_back(const Schema& schema, std::span<const std::byte> payload);

/// Also fails the test if write() leaves a byte out, or passes the end.
template <Loggable T>
std::string read_back(const T& message, int64_t time_ns = 0) {
  const size_t size = Encoder<T>::size(message, time_ns);
  std::vector<std::byte> zeros(size + 1, std::byte{0x00});
  std::vector<std::byte> ones(size + 1, std::byte{0xFF});
  Encoder<T>::write(message, time_ns, std::span(zeros).first(size));
  Encoder<T>::write(message, time_ns, std::span(ones).first(size));
  EXPECT_NE(zeros.back(), ones.back());
  zeros.pop_back();
  ones.pop_back();
  EXPECT_TRUE(zeros == ones);
  return read_back(Encoder<T>::schema(), zeros);
}

/// The message of check()'s error, or empty.
template <Loggable T>
std::string refusal(const T& message) {
  return Encoder<T>::check(message).message();
}

}  // namespace tailrace::test
