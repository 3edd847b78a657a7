#include "views/distribution.h"

#include "views/elements.h"
#include "views/room.h"

namespace tailrace::views {
namespace {

/// `each` calls its argument with every value, and with how often it stands for.
Distribution measure(bool are_integers, const auto& each) {
  Distribution found{.least = HUGE_VAL, .greatest = -HUGE_VAL};
  long double sum = 0;  // Its range holds any sum of doubles.
  each([&](double value, uint64_t times) {
    if (!std::isfinite(value)) return;
    found.least = std::min(found.least, value);
    found.greatest = std::max(found.greatest, value);
    found.count += times;
    sum += static_cast<long double>(value) * static_cast<long double>(times);
  });
  if (found.count == 0) return {};
  found.mean = static_cast<double>(sum / static_cast<long double>(found.count));

  // Differences are of halves, which cannot overflow.
  const auto half_above_least = [&](double value) { return value / 2 - found.least / 2; };
  const double half_span = half_above_least(found.greatest);
  size_t bins = max_bins;
  if (are_integers) {
    found.bin_width = std::ceil((half_span * 2 + 1) / max_bins);
    bins = std::min(bins, static_cast<size_t>(half_span * 2 / found.bin_width) + 1);
  } else {
    found.bin_width = half_span / max_bins * 2;
  }
  if (found.bin_width == 0 || bins == 1) {
    found.histogram = {found.count};
    return found;
  }
  found.histogram.resize(bins);
  each([&](double value, uint64_t times) {
    if (!std::isfinite(value)) return;
    const auto bin = static_cast<size_t>(half_above_least(value) / found.bin_width * 2);
    found.histogram[std::min(bin, bins - 1)] += times;
  });
  return found;
}

template <typename T>
Distribution measure_channel(Bytes data, size_t channel, size_t channels) {
  const auto each_element = [&](const auto& visit) {
    for (size_t at = channel * sizeof(T); at + sizeof(T) <= data.size();
         at += channels * sizeof(T)) {
      visit(load<T>(&data[at]));
    }
  };
  if constexpr (sizeof(T) == 1) {
    // Most images come here, and are read only once.
    std::array<uint64_t, 256> tally{};
    each_element([&](T value) { ++tally[static_cast<uint8_t>(value)]; });
    return measure(true, [&](const auto& visit) {
      for (size_t code = 0; code < tally.size(); ++code) {
        if (tally[code] > 0) visit(static_cast<T>(code), tally[code]);
      }
    });
  } else {
    return measure(std::is_integral_v<T>, [&](const auto& visit) {
      each_element([&](T value) { visit(static_cast<double>(value), 1); });
    });
  }
}

}  // namespace

size_t Distributions::bytes() const {
  size_t total = sizeof *this + heap_bytes(channels);
  for (const Distribution& channel : channels) total += heap_bytes(channel.histogram);
  return total;
}

std::vector<Distribution> distributions(ElementType type, Bytes data, size_t channels) {
  std::vector<Distribution> all(channels);
  for (size_t channel = 0; channel < channels; ++channel) {
    all[channel] = visit_element_type(
        type, [&]<typename T>(T) { return measure_channel<T>(data, channel, channels); });
  }
  return all;
}

}  // namespace tailrace::views
