#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

namespace tailrace::server {

inline constexpr std::string_view prometheus_type = "text/plain; version=0.0.4; charset=utf-8";

/// Collects samples, and spells them in Prometheus's text format.
class Exposition {
 public:
  /// A name of ours, and any text.
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  class Family {
   public:
    /// Samples whose labels are spelled alike add up, since the format allows no repeat.
    void add(Labels labels, auto value) { samples_[spell(labels)] += static_cast<double>(value); }
    void add(auto value) { add({}, value); }

   private:
    friend class Exposition;

    static std::string spell(Labels labels);

    std::string_view type_;
    std::string_view help_;
    std::map<std::string, double> samples_;
  };

  /// `name` and `help` are literals. A counter's name ends in _total.
  Family& counter(std::string_view name, std::string_view help) {
    return family(name, "counter", help);
  }
  Family& gauge(std::string_view name, std::string_view help) {
    return family(name, "gauge", help);
  }

  std::string text() const;

 private:
  Family& family(std::string_view name, std::string_view type, std::string_view help);

  std::map<std::string_view, Family> families_;
};

}  // namespace tailrace::server
