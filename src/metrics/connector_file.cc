#include "metrics/connector_file.h"

#include <algorithm>
#include <cstdlib>

#include "metrics/file_connector.h"
#include "metrics/servers/messages.h"

namespace tailrace::metrics {
namespace {

Status without_secrets(const Status& error, const std::vector<std::string>& secrets) {
  return {error.code(), blot_out(error.message(), secrets)};
}

class Discreet final : public Connector {
 public:
  Discreet(std::unique_ptr<Connector> inner, std::vector<std::string> secrets)
      : inner_(std::move(inner)), secrets_(std::move(secrets)) {}

  const Dialect& dialect() const override { return inner_->dialect(); }
  std::string table_sql(std::string_view table) const override { return inner_->table_sql(table); }
  Result<Rows> run(const Statement& statement, const std::stop_token& stop) override {
    Result<Rows> rows = inner_->run(statement, stop);
    if (rows.ok()) return rows;
    return without_secrets(rows.status(), secrets_);
  }

 private:
  const std::unique_ptr<Connector> inner_;
  const std::vector<std::string> secrets_;
};

/// Replaces each {{ .env.NAME }}. An error quotes nothing else of the text.
Result<std::string> fill_in(const Placed& value, bool is_secret) {
  constexpr std::string_view prefix = ".env.";
  std::string_view rest = value.text;
  if (is_secret && (!rest.starts_with("{{") || rest.find("}}") + 2 != rest.size())) {
    return value.place.error(
        "a credential must come from the environment: write \"{{ .env.NAME }}\", with the quotes");
  }
  std::string filled;
  for (size_t start = rest.find("{{"); start != std::string::npos; start = rest.find("{{")) {
    const size_t end = rest.find("}}", start);
    std::string inside(rest.substr(start + 2, end - start - 2));
    std::erase(inside, ' ');
    if (end == std::string::npos || !inside.starts_with(prefix))
      return value.place.error("only {{ .env.NAME }} may stand in braces");
    const std::string name = inside.substr(prefix.size());
    const char* found = ::secure_getenv(name.c_str());
    if (found == nullptr) return value.place.error("the variable ", printable(name), " is not set");
    append(filled, rest.substr(0, start), found);
    rest.remove_prefix(end + 2);
  }
  return concat(filled, rest);
}

Result<const Driver*> find_driver(const YamlMap& file, std::span<const Driver> drivers) {
  TR_TRY(check_version(file));
  TR_ASSIGN(const Placed type, file.text("type"));
  if (type.text != "connector") return type.place.error("expected connector");
  TR_ASSIGN(const Placed name, file.text("driver"));
  std::vector<std::string> names;
  for (const Driver& driver : drivers) {
    if (driver.name == name.text) return &driver;
    names.push_back(driver.name);
  }
  return name.place.error("expected one of ", join(names, ", "));
}

Status placed(const Status& error, const YamlMap& file, const Driver& driver) {
  for (const Driver::Key& key : driver.keys) {
    if (error.message().starts_with(key.name + ": "))
      return file.place(key.name).error(error.message().substr(key.name.size() + 2));
  }
  return within(file.place("driver").text, error);
}

}  // namespace

std::vector<Driver> file_drivers(const std::filesystem::path& root, const TakeTurn& take_turn) {
  using Format = FileConnector::Format;
  const auto driver = [&](const char* name, Format format) {
    const auto open = [=](const Settings& settings) -> Result<std::unique_ptr<Connector>> {
      const auto path = settings.find("path");
      return std::make_unique<FileConnector>(
          format, path == settings.end() ? root : root / path->second, take_turn);
    };
    return Driver{name, {{"path", format == Format::duckdb}}, open};
  };
  return {driver("parquet", Format::parquet), driver("csv", Format::csv),
          driver("duckdb", Format::duckdb)};
}

Result<std::shared_ptr<Connector>> open_connector(const YamlMap& file,
                                                  std::span<const Driver> drivers) {
  TR_ASSIGN(const Driver* driver, find_driver(file, drivers));
  std::vector<std::string> keys = {"type", "version", "driver"};
  for (const Driver::Key& key : driver->keys) keys.push_back(key.name);
  TR_TRY(file.allow_only(keys));
  Settings settings;
  std::vector<std::string> secrets;
  for (const Driver::Key& key : driver->keys) {
    TR_ASSIGN(const Placed value, file.text(key.name));
    if (value.empty() && key.is_required) return value.place.error(driver->name, " needs this key");
    if (value.empty()) continue;
    TR_ASSIGN(const std::string filled, fill_in(value, key.is_secret));
    settings[key.name] = filled;
    if (key.is_secret && !filled.empty()) secrets.push_back(filled);
  }
  // One secret may hold another.
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  Result<std::unique_ptr<Connector>> opened = driver->open(settings);
  if (!opened.ok()) return without_secrets(placed(opened.status(), file, *driver), secrets);
  if (secrets.empty()) return std::shared_ptr<Connector>(*std::move(opened));
  return std::make_shared<Discreet>(*std::move(opened), std::move(secrets));
}

}  // namespace tailrace::metrics
