// graftc, the command-line compiler. docs/graftc.md is its manual.
#include "graftc.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <cstdio>

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

namespace graftc {
namespace {

void dispatch(const arguments& options) {
  const std::map<std::string_view, void (*)(const arguments&)> commands{
      {"compile", compile}, {"opt", optimize},       {"run", run},
      {"inspect", inspect}, {"passes", list_passes}, {"devices", list_devices}};
  if (options.has("--json"))
    withhold_text();
  if (!options.reply().empty())
    print(options.reply());
  else
    commands.at(options.command())(options);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    fail("cannot write to standard output");
}

int report(const std::string& cause, int status, bool as_json, std::string_view help = {}) {
  print_error(message("graftc: ", cause, "\n", help, help.empty() ? "" : "\n"));
  if (as_json)
    print_json({{"error", cause}});
  return status;
}

} // namespace
} // namespace graftc

int main(int count, char** words) {
#ifdef SIGXFSZ
  // A limit on file size is then an error that gets its message, as a full disk does.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#endif
#if defined(M_MMAP_THRESHOLD) && defined(M_TRIM_THRESHOLD)
  // Each weight is rearranged in fresh memory. Reusing the last one's pages halves a compile's
  // time.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
  // It is looked for here, so that bad usage is answered in JSON too.
  const bool as_json = std::count(words, words + count, std::string_view("--json")) > 0;
  try {
    if (count < 2) {
      graftc::print_error(graftc::arguments({"--help"}).reply());
      return 2;
    }
    graftc::dispatch(
        graftc::arguments(std::vector<std::string>(words + 1, words + count), words[0]));
    return 0;
  } catch (const graftc::usage_error& cause) {
    return graftc::report(cause.what(), 2, as_json, graftc::help_pointer(words[1]));
  } catch (const std::bad_alloc&) {
    return graftc::report("out of memory", 1, as_json);
  } catch (const std::exception& cause) {
    return graftc::report(cause.what(), 1, as_json);
  }
}
