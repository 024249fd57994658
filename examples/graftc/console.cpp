// Standard output and standard error, as text or with `--json` as one object.
#include "graftc.hpp"

#include <nlohmann/json.hpp>

#include <cstdio>
#include <sstream>

namespace graftc {
namespace {

/// With `--json`, the text that would have been printed.
std::optional<std::string>& withheld() {
  static std::optional<std::string> text;
  return text;
}

void write(const std::string& text, std::FILE* stream) {
  static_cast<void>(std::fputs(text.c_str(), stream));
}

} // namespace

void withhold_text() { withheld().emplace(); }

void print(std::string_view text) {
  if (std::optional<std::string>& kept = withheld())
    *kept += text;
  else
    write(graft::escaped(text, "\n"), stdout);
}

void print_error(std::string_view text) {
  static_cast<void>(std::fflush(stdout));
  write(graft::escaped(text, "\n"), stderr);
}

void print_json(json object) {
  json& notes = object["notes"] = json::array();
  std::istringstream lines(withheld().value_or(""));
  for (std::string line; std::getline(lines, line);)
    notes.push_back(line);
  write(object.dump(2, ' ', true, json::error_handler_t::replace) + "\n", stdout);
}

json json_of(const port& described) {
  json shape = json::array();
  for (const std::optional<graft::size_expr>& size : described.shape)
    shape.push_back(!size               ? json("?")
                    : size->is_static() ? json(size->fixed())
                                        : json(to_string(*size)));
  json object{{"name", described.name}, {"dtype", described.element}, {"shape", shape}};
  if (described.quantization)
    object.update(
        {{"scale", described.quantization->first}, {"zero_point", described.quantization->second}});
  return object;
}

}
