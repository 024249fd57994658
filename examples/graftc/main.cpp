// graftc, the command-line compiler. docs/graftc.md is its manual.
#include "graftc.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <cstdio>

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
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

/// Returns the exit status. The first word is the program's name.
int execute(const std::vector<std::string>& words) {
  // It is looked for here, so that bad usage is answered in JSON too.
  const bool as_json = std::ranges::count(words, "--json") > 0;
  try {
    if (words.size() < 2) {
      print_error(arguments({"--help"}).reply());
      return 2;
    }
    dispatch(arguments(std::vector<std::string>(words.begin() + 1, words.end()), words[0]));
    return 0;
  } catch (const usage_error& cause) {
    return report(cause.what(), 2, as_json, help_pointer(words[1]));
  } catch (const std::bad_alloc&) {
    return report("out of memory", 1, as_json);
  } catch (const std::exception& cause) {
    return report(cause.what(), 1, as_json);
  }
}

} // namespace
} // namespace graftc

#ifdef _WIN32

// `main` would get only the characters of the local code page. mingw-w64's paths convert to and
// from UTF-8.
int wmain(int count, wchar_t** wide_words) {
  for (std::FILE* stream : {stdout, stderr})
    ::_setmode(::_fileno(stream), _O_BINARY);
  std::vector<std::string> words;
  try {
    for (const wchar_t* word : std::span(wide_words, count))
      words.push_back(std::filesystem::path(word).string());
  } catch (const std::filesystem::filesystem_error&) {
    return graftc::report("an argument is not valid Unicode", 2, false);
  }
  return graftc::execute(words);
}

#else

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
  return graftc::execute({words, words + count});
}

#endif
