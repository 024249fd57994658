// One line on a terminal that says what a long command is doing.
#pragma once
#include "graftc.hpp"

#include <graft/support/terminal.hpp>

#include <chrono>
#include <cstdio>

namespace graftc {

/// Quick work shows nothing, and the line is gone at the end.
class progress : public graft::observer<graft::tensor::domain> {
public:
  explicit progress(const arguments& options)
      : is_quiet_(options.has("--quiet")), enabled_(!is_quiet_ && graft::stderr_is_terminal()) {}
  ~progress() override { clear(); }

  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  bool is_due() const { return enabled_ && seconds() >= due_; }

  void show(std::string_view activity) {
    if (!is_due())
      return;
    due_ = seconds() + 0.1;
    shown_ = true;
    write(message(erase_line, decimal_text(seconds(), 1), " s: ", activity));
  }

  /// For work that may take minutes: without a terminal it gets a line now and then.
  void report(std::string_view activity) {
    constexpr double seconds_between_lines = 5;
    if (enabled_ || is_quiet_ || seconds() < last_line_ + seconds_between_lines)
      return show(activity);
    last_line_ = seconds();
    write(message(decimal_text(last_line_, 0), " s: ", activity, "\n"));
  }

  void clear() {
    if (std::exchange(shown_, false))
      write(erase_line);
  }

  void before_pass(graft::pass_names names, const tensor_module&) override { show(names.front()); }

private:
  static constexpr const char* erase_line = "\r\x1b[K";

  static void write(const std::string& text) {
    static_cast<void>(std::fputs(text.c_str(), stderr));
  }

  bool is_quiet_;
  bool enabled_;
  double last_line_ = 0;
  bool shown_ = false;
  double due_ = 0.5;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}
