// Another program, to which text is written and whose replies are read.
#pragma once
#include <graft/support/error.hpp>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <vector>

#if __has_include(<spawn.h>) && !defined(GRAFT_NO_SYSTEM_CALLS)
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" char** environ;
#endif

namespace graft::inline v0::detail {

struct process_reply {
  enum ending { complete, program_ended, timed_out };

  std::string text;
  ending end = complete;
};

#if __has_include(<spawn.h>) && !defined(GRAFT_NO_SYSTEM_CALLS)

/// The program is looked for on the PATH, gets no shell, and is killed with this object. It is
/// joined by a socket, since writing to a pipe whose reader has died would raise SIGPIPE.
class child_process {
public:
  /// Fails with the system's reason if the program cannot be started.
  explicit child_process(std::vector<std::string> command) {
    if (command.empty())
      fail("the command is empty");
    std::vector<char*> arguments;
    for (std::string& word : command)
      arguments.push_back(word.data());
    arguments.push_back(nullptr);

    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | closes_on_exec, 0, ends) != 0)
      fail(std::generic_category().message(errno));
    posix_spawn_file_actions_t streams;
    ::posix_spawn_file_actions_init(&streams);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      ::posix_spawn_file_actions_adddup2(&streams, ends[1], stream);
    const int cause =
        ::posix_spawnp(&id_, arguments[0], &streams, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&streams);
    ::close(ends[1]);
    socket_ = ends[0];
    if (cause != 0) {
      ::close(socket_);
      fail(std::generic_category().message(cause));
    }
  }

  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;

  ~child_process() {
    ::close(socket_);
    ::kill(id_, SIGKILL);
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  /// Writes `input`, and reads both output streams up to a line that holds `last_word`. It gives up
  /// when the program has neither read nor written for as long as `patience`.
  process_reply exchange(std::string_view input, std::string_view last_word,
                         std::chrono::milliseconds patience) const {
    const auto wait = static_cast<int>(std::clamp<std::int64_t>(patience.count(), 0, 1 << 30));
    std::string text;
    while (!ends_with_line(text, last_word)) {
      pollfd events{socket_, static_cast<short>(input.empty() ? POLLIN : POLLIN | POLLOUT), 0};
      const int ready = ::poll(&events, 1, wait);
      if (ready == 0)
        return {text, process_reply::timed_out};
      if (ready < 0 && errno == EINTR)
        continue;
      if (ready < 0 ||
          !((events.revents & POLLOUT) == events.revents ? send(input) : receive(text)))
        return {text, process_reply::program_ended};
    }
    return {text};
  }

private:
#ifdef SOCK_CLOEXEC
  static constexpr int closes_on_exec = SOCK_CLOEXEC;
#else
  static constexpr int closes_on_exec = 0;
#endif
  static constexpr std::size_t longest_reply = std::size_t{64} << 20;

  static bool ends_with_line(std::string_view text, std::string_view word) {
    const std::size_t tail = std::min(text.size(), word.size() + 4);
    return text.ends_with('\n') && text.find(word, text.size() - tail) != text.npos;
  }

  bool send(std::string_view& input) const {
    const auto count = ::send(socket_, input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    input.remove_prefix(count > 0 ? static_cast<std::size_t>(count) : 0);
    return count >= 0 || errno == EINTR || errno == EAGAIN;
  }

  bool receive(std::string& text) const {
    std::array<char, 4096> bytes{};
    const auto count = ::recv(socket_, bytes.data(), bytes.size(), 0);
    text.append(bytes.data(), count > 0 ? static_cast<std::size_t>(count) : 0);
    return count > 0 ? text.size() < longest_reply : count < 0 && errno == EINTR;
  }

  pid_t id_ = 0;
  int socket_ = -1;
};

#else

class child_process {
public:
  explicit child_process(const std::vector<std::string>&) {
    fail("graft starts programs only through posix_spawn, which this build lacks");
  }

  process_reply exchange(std::string_view, std::string_view, std::chrono::milliseconds) const {
    return {"", process_reply::program_ended};
  }
};

#endif

}
