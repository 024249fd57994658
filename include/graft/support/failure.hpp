// How a failure travels: as an exception, or in a build without them to the host's handler.
#pragma once
#include <graft/support/version.hpp>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace graft::inline v0 {

/// Whatever graft refuses. The message names the cause and the place.
struct error : std::runtime_error {
  using runtime_error::runtime_error;
};

#ifdef __cpp_exceptions

namespace detail {

inline constexpr bool has_exceptions = true;

template <class Error> [[noreturn]] void raise_error(const Error& cause) { throw cause; }

/// Runs `body`. If that fails, `handler(error)` may fail in better words, or return to let the
/// failure go on.
template <class Body, class Handler>
[[gnu::always_inline]] inline decltype(auto) on_error(const Body& body, const Handler& handler) {
  try {
    return body();
  } catch (const error& cause) {
    handler(cause);
    throw;
  }
}

/// For a handler of `on_error`: its failure, if that is a `Kind`.
template <class Kind> const Kind* failure_as(const error&) {
  try {
    throw;
  } catch (const Kind& cause) {
    return &cause;
  } catch (const error&) {
    return nullptr;
  }
}

/// Runs `body`, and returns the message if it fails. Without exceptions no failure comes back.
template <class Body> std::optional<std::string> failure_of(const Body& body) {
  try {
    body();
    return {};
  } catch (const error& cause) {
    return cause.what();
  }
}

} // namespace detail

#else

/// A host that builds without exceptions defines this, and gets what would have been thrown.
[[noreturn]] void on_failure(const error& cause);

namespace detail {

inline constexpr bool has_exceptions = false;

/// One call of `on_error` that is under way.
struct handler_frame {
  static inline thread_local const handler_frame* innermost = nullptr;
  /// Tells the type of the failure under way.
  static inline thread_local const void* kind = nullptr;
  template <class Kind> static constexpr char kind_of = 0;

  const void* handler;
  void (*call)(const void*, const error&);
  const handler_frame* outer = std::exchange(innermost, this);

  ~handler_frame() { innermost = outer; }
};

template <class Error> [[noreturn]] void raise_error(const Error& cause) {
  handler_frame::kind = &handler_frame::kind_of<Error>;
  while (const handler_frame* frame = handler_frame::innermost) {
    handler_frame::innermost = frame->outer;
    frame->call(frame->handler, cause);
  }
  on_failure(cause);
}

template <class Body, class Handler>
decltype(auto) on_error(const Body& body, const Handler& handler) {
  const handler_frame frame{&handler, [](const void* erased, const error& cause) {
                              (*static_cast<const Handler*>(erased))(cause);
                            }};
  return body();
}

template <class Kind> const Kind* failure_as(const error& cause) {
  const bool is_kind = handler_frame::kind == &handler_frame::kind_of<Kind>;
  return is_kind ? static_cast<const Kind*>(&cause) : nullptr;
}

template <class Body> std::optional<std::string> failure_of(const Body& body) {
  body();
  return {};
}

} // namespace detail

#endif

}
