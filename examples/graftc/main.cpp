// graftc, the command-line compiler. docs/graftc.md is its manual.
#include "graftc.hpp"

#include <csignal>
#include <cstdio>

#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

namespace graftc {
namespace {

void write_escaped(std::string_view text, std::FILE* stream) {
  static_cast<void>(std::fputs(graft::escaped(text, "\n").c_str(), stream));
}

void dispatch(const arguments& options) {
  const std::map<std::string_view, void (*)(const arguments&)> commands{
      {"compile", compile}, {"opt", optimize},       {"run", run},
      {"inspect", inspect}, {"passes", list_passes}, {"devices", list_devices}};
  if (!options.reply().empty())
    print(options.reply());
  else
    commands.at(options.command())(options);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    fail("cannot write to standard output");
}

int report(std::string_view cause, int status) {
  print_error(message("graftc: ", cause, "\n"));
  return status;
}

} // namespace

void print(std::string_view text) { write_escaped(text, stdout); }

void print_error(std::string_view text) {
  static_cast<void>(std::fflush(stdout));
  write_escaped(text, stderr);
}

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
  try {
    if (count < 2) {
      graftc::print_error(graftc::arguments({"--help"}).reply());
      return 2;
    }
    graftc::dispatch(
        graftc::arguments(std::vector<std::string>(words + 1, words + count), words[0]));
    return 0;
  } catch (const graftc::usage_error& cause) {
    return graftc::report(graft::message(cause.what(), "\n", graftc::help_pointer(words[1])), 2);
  } catch (const std::bad_alloc&) {
    return graftc::report("out of memory", 1);
  } catch (const std::exception& cause) {
    return graftc::report(cause.what(), 1);
  }
}
