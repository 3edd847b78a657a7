#include "metrics/yaml_map.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <utility>

#include "base/utf8.h"

namespace tailrace::metrics {
namespace {

int line_of(const YAML::Mark& mark) { return std::max(mark.line, 0) + 1; }

/// At a comma outside brackets, yaml-cpp finds empty documents for ever, and LoadAll() keeps them.
class StallDetector final : public YAML::EventHandler {
 public:
  /// Throws as the parser does.
  static void check(const std::string& content) {
    std::istringstream stream(content);
    YAML::Parser parser(stream);
    StallDetector detector;
    while (parser.HandleNextDocument(detector)) {
    }
  }

  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(Mark mark) override {
    // The tokens that the scanner makes up may share a place with the next.
    repeats_ = mark.pos == std::exchange(last_start_, mark.pos) ? repeats_ + 1 : 0;
    if (repeats_ > 8) throw YAML::ParserException(mark, "unexpected punctuation");
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark /*at*/, Anchor /*anchor*/) override {}
  void OnAlias(Mark /*at*/, Anchor /*anchor*/) override {}
  void OnScalar(Mark /*at*/, Text /*tag*/, Anchor /*anchor*/, Text /*value*/) override {}
  void OnSequenceStart(Mark /*at*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark /*at*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
  int repeats_ = 0;
};

}  // namespace

YamlMap::YamlMap(std::string path, std::string prefix, const YAML::Node& node)
    : path_(std::move(path)),
      prefix_(std::move(prefix)),
      node_(std::make_shared<const YAML::Node>(node)) {}

Result<YamlMap> YamlMap::parse(const std::string& path, const std::string& content) {
  try {
    StallDetector::check(content);
    std::vector<YAML::Node> documents = YAML::LoadAll(content);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) return invalid_argument(path, ":1: the file is empty");
    if (documents.size() > 1) {
      return invalid_argument(path, ':', line_of(documents[1].Mark()),
                              ": a second YAML document starts here, and a file may have only one");
    }
    if (documents[0].IsMap()) return YamlMap(path, "", documents[0]);
    return invalid_argument(path, ':', line_of(documents[0].Mark()),
                            ": expected lines such as \"key: value\"");
  } catch (const YAML::Exception& error) {
    return invalid_argument(path, ':', line_of(error.mark),
                            ": not valid YAML: ", printable(error.msg));
  }
}

YAML::Node YamlMap::value(std::string_view key) const {
  for (const auto& entry : *node_) {
    if (entry.first.Scalar() == key) return entry.second;
  }
  return {};
}

bool YamlMap::has(std::string_view key) const { return !value(key).IsNull(); }

Place YamlMap::place(std::string_view key) const {
  YAML::Mark mark = node_->Mark();
  for (const auto& entry : *node_) {
    if (entry.first.Scalar() == key) mark = entry.first.Mark();
  }
  return {concat(path_, ':', line_of(mark), ": ", prefix_, printable(key))};
}

Status YamlMap::allow_only(const std::vector<std::string>& keys) const {
  std::set<std::string> seen;
  for (const auto& entry : *node_) {
    const std::string key = entry.first.Scalar();
    if (!seen.insert(key).second) return place(key).error("this key is given twice");
    if (std::ranges::count(keys, key) == 0) {
      return place(key).error("unknown key; the nearest are ",
                              join(nearest_names(key, keys, 3), ", "));
    }
  }
  return {};
}

Result<Placed> YamlMap::text(std::string_view key) const {
  const YAML::Node node = value(key);
  if (node.IsNull()) return Placed{"", place(key)};
  if (!node.IsScalar())
    return place(key).error("expected a text; put one that starts with { or [ in quotes");
  const std::string& text = node.Scalar();
  if (!is_utf8_without_null(text)) return place(key).error("not valid UTF-8 text");
  return Placed{text.substr(0, text.find_last_not_of(" \t\r\n") + 1), place(key)};
}

Result<std::optional<bool>> YamlMap::flag(std::string_view key) const {
  if (!has(key)) return std::nullopt;
  if (bool flag = false; YAML::convert<bool>::decode(value(key), flag)) return flag;
  return place(key).error("expected true or false");
}

Result<std::vector<std::string>> YamlMap::texts(std::string_view key) const {
  const YAML::Node node = value(key);
  if (node.IsScalar()) return std::vector{node.Scalar()};
  std::vector<std::string> all;
  for (const auto& item : node) {
    if (node.IsMap() || !item.IsScalar()) return place(key).error("expected a list of names");
    all.push_back(item.Scalar());
  }
  return all;
}

Result<YamlMap> YamlMap::map(std::string_view key) const {
  const YAML::Node node = value(key);
  if (!node.IsNull() && !node.IsMap()) return place(key).error("expected indented keys below it");
  return YamlMap(path_, concat(prefix_, key, '.'), node);
}

Result<std::vector<YamlMap>> YamlMap::maps(std::string_view key) const {
  const YAML::Node node = value(key);
  if (!node.IsNull() && !node.IsSequence())
    return place(key).error("expected a list, whose items start as \"- name: NAME\"");
  std::vector<YamlMap> all;
  for (const auto& item : node) {
    const std::string prefix = concat(prefix_, key, '[', all.size(), ']');
    if (!item.IsMap()) {
      return invalid_argument(path_, ':', line_of(item.Mark()), ": ", prefix,
                              ": expected keys, such as \"name: NAME\"");
    }
    all.push_back({path_, prefix + '.', item});
  }
  return all;
}

Status check_version(const YamlMap& file) {
  TR_ASSIGN(const Placed version, file.text("version"));
  if (version.empty() || version.text == "1") return {};
  return version.place.error("this release reads version 1, not ", printable(version.text));
}

}  // namespace tailrace::metrics
