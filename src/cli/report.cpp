#include "cli/report.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/local_time.hpp"
#include "cli/report_content.hpp"

namespace comd {
namespace {

/// File names need not be UTF-8, which both formats must be.
std::string textOf(const Json& content) {
  return content.dump(2, ' ', false, Json::error_handler_t::replace);
}

const RowLog noRows;

/// YAML 1.1 takes 1e-05 for text, and 1.0e-05 for a number.
std::string withPoint(std::string number) {
  const std::size_t exponent = number.find('e');
  if (exponent != number.npos && number.find('.') == number.npos) number.insert(exponent, ".0");
  return number;
}

void emit(YAML::Emitter& yaml, const Json& value) {  // NOLINT(misc-no-recursion): a few levels deep
  if (value.is_object()) {
    yaml << YAML::BeginMap;
    for (const auto& item : value.items())
      emit(yaml << YAML::Key << item.key() << YAML::Value, item.value());
    yaml << YAML::EndMap;
  } else if (value.is_array()) {
    if (value.empty() || value[0].is_number()) yaml << YAML::Flow;
    yaml << YAML::BeginSeq;
    for (const Json& item : value) emit(yaml, item);
    yaml << YAML::EndSeq;
  } else if (value.is_string()) {
    yaml << YAML::DoubleQuoted << value.get<std::string>();  // a checksum of digits stays text
  } else if (value.is_null()) {
    yaml << YAML::Null;
  } else {
    yaml << (value.is_number() ? withPoint(value.dump()) : value.dump());
  }
}

/// How a format writes the list of rows.
struct RowLayout {
  std::string_view empty;  // the list as it stands in a report without rows
  std::string_view open, betweenRows, close;
  std::string_view betweenColumns;
  std::string (*column)(std::string_view name, const std::string& number);
};

constexpr RowLayout jsonRows{"\n  \"rows\": []",
                             "\n  \"rows\": [\n    {\n      ",
                             "\n    },\n    {\n      ",
                             "\n    }\n  ]",
                             ",\n      ",
                             [](std::string_view name, const std::string& value) {
                               return fmt::format("\"{}\": {}", name, value);
                             }};
constexpr RowLayout yamlRows{"\nrows: []",
                             "\nrows:\n  - ",
                             "\n  - ",
                             "",
                             "\n    ",
                             [](std::string_view name, const std::string& value) {
                               const bool isText = value[0] == '"';
                               return fmt::format("{}: {}", name,
                                                  isText ? value : withPoint(value));
                             }};

/// Puts the rows into `report` as it writes, and closes the file.
std::string writeWithRows(std::FILE* file, const std::string& path, std::string_view report,
                          const RowLog& rows, const RowLayout& layout) {
  int error = file == nullptr ? errno : 0;
  const auto put = [&](std::string_view text) {
    if (error == 0 && std::fwrite(text.data(), 1, text.size(), file) != text.size()) error = errno;
  };
  if (!rows.empty()) {
    const std::size_t place = report.find(layout.empty);
    put(report.substr(0, place));
    report.remove_prefix(place + layout.empty.size());
    std::string_view lead = layout.open;
    rows.forEach([&](const Row& row) {
      put(std::exchange(lead, layout.betweenRows));
      for (const Figure& entry : row.columns()) {
        put(layout.column(entry.name, textOf(entry)));
        put(layout.betweenColumns);
      }
      put(layout.column("atoms", std::to_string(row.atoms)));
      put(layout.betweenColumns);
      put(layout.column("checksum", fmt::format("\"{:016x}\"", row.checksum)));
      for (const Figure& entry : row.furtherColumns(rows.elements)) {
        if (entry.name == "atoms") continue;  // which a report has in every row
        put(layout.betweenColumns);
        put(layout.column(entry.name, textOf(entry)));
      }
    });
    put(layout.close);
  }
  put(report);
  put("\n");
  if (file != nullptr && std::fclose(file) != 0 && error == 0) error = errno;
  return error == 0 ? "" : fmt::format("cannot write {}: {}", path, std::strerror(error));
}

}  // namespace

Report::Report(const Options& options, const Simulation& simulation, const Outcome& outcome,
               const std::vector<Location>& locations, const RowLog& rows)
    : json_(textOf(contentOf(options, simulation, outcome, locations))), rows_(rows) {}

Report::Report(const Options& options, const System& system, const Findings& findings)
    : Report(contentOf(options, system, findings)) {}

Report::Report(const Json& content) : json_(textOf(content)), rows_(noRows) {}

std::string Report::write(const Options& options, const Console& console) const {
  const std::string& path = options.report;
  std::string problem =
      path.empty() ? ""
                   : writeWithRows(std::fopen(path.c_str(), "w"), path, json_, rows_, jsonRows);
  writeYaml(options, console);
  return problem;
}

void Report::writeYaml(const Options& options, const Console& console) const {
  // Nobody asked for this one, so a working folder that is read-only does not fail the run.
  const std::string yaml = options.noYaml ? "" : writeNewYaml(options.programName);
  if (!yaml.empty()) console.remark("Warning: " + yaml);
}

std::string Report::writeNewYaml(const std::string& programName) const {
  YAML::Emitter yaml;
  yaml.SetOutputCharset(YAML::EscapeNonAscii);  // YAML forbids some characters, and folds at others
  emit(yaml, Json::parse(json_));
  const std::string stem = programName + localTime(".%Y:%m:%d-%T");
  for (int attempt = 1;; ++attempt) {
    const std::string path = stem + (attempt > 1 ? fmt::format("-{}", attempt) : "") + ".yaml";
    std::FILE* file = std::fopen(path.c_str(), "wx");
    if (file != nullptr || errno != EEXIST)
      return writeWithRows(file, path, yaml.c_str(), rows_, yamlRows);
  }
}

}  // namespace comd
