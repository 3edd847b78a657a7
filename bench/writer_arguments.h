#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

/// The command line that all writers share, which writing.py describes.
struct WriterArguments {
  explicit WriterArguments(std::span<char* const> words) {
    if (words.size() != 8) throw std::invalid_argument("a writer takes seven arguments");
    workload = words[1];
    output = words[2];
    count = std::stoll(words[3]);
    compression = words[4];
    pool.resize(std::filesystem::file_size(words[5]));
    std::ifstream(words[5], std::ios::binary)
        .read(reinterpret_cast<char*>(pool.data()), std::ssize(pool));
    message_size = std::stoull(words[6]);
    channels = std::stoull(words[7]);
  }

  /// Calls `log` with each message's channel and bytes, going round the pool.
  void for_each_message(const auto& log) const {
    size_t offset = 0;
    size_t channel = 0;
    for (int64_t n = 0; n < count; ++n) {
      log(channel, std::span(pool).subspan(offset, message_size));
      offset = offset + message_size == pool.size() ? 0 : offset + message_size;
      channel = channel + 1 == channels ? 0 : channel + 1;
    }
  }

  std::string workload;
  std::string output;
  int64_t count = 0;
  std::string compression;
  std::vector<std::byte> pool;
  size_t message_size = 0;
  size_t channels = 0;
};

void print_seconds_of(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}
