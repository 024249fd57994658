// A pipeline and a backend, put together.
#pragma once
#include <graft/pipeline/run.hpp>
#include <graft/support/atomic_file.hpp>

namespace graft::inline v0 {

/// A type with a `domain`, the properties that it `needs`, and an `emit` that writes a module to a
/// sink. A backend runs no passes itself: its `needs` make the pipeline hold them. It may set
/// options for them in `configure(context&) const`.
template <class Backend>
concept backend_type = requires(
    const Backend& backend, const graph_module<typename Backend::domain>& m, const byte_sink& out) {
  typename Backend::needs;
  backend.emit(m, out);
};

namespace detail {

template <class Backend, class Needed, bool Met> struct need_of_backend {
  static_assert(Met || never<Backend, Needed>,
                "graft: the pipeline does not give a property that this backend needs");
};

template <class Backend, class Held, class... Needed>
constexpr bool suits_backend(list<Needed...>) {
  return ((void)need_of_backend<Backend, Needed, is_met<Needed, Held>()>{}, ..., true);
}

} // namespace detail

/// Runs a pipeline on a module, and has a backend write the result. The build fails unless the
/// pipeline gives what the backend needs.
template <class Pipeline, class Backend> class compiler {
  static_assert(backend_type<Backend>, "graft: this is not a backend; it needs the types domain "
                                       "and needs, and emit(module, byte_sink) const");

public:
  using domain = typename Backend::domain;
  using passes = Pipeline;

  compiler() = default;
  explicit compiler(Backend backend) : backend_(std::move(backend)) {}

  const Backend& backend() const { return backend_; }

  /// The module as the backend would get it. Fails as `run` does; `compile` also as `emit` does.
  graph_module<domain> lower(graph_module<domain> m, context<domain> c = {}) const {
    if constexpr (requires { backend_.configure(c); })
      backend_.configure(c);
    detail::run_passes<domain>(std::array{&detail::info_of_pass<passes, domain>()}, m, c,
                               "the backend", detail::names_in<typename Backend::needs>::all);
    return m;
  }

  /// Lowers the module, and streams the backend's bytes to `out`.
  void compile(graph_module<domain> m, const byte_sink& out, context<domain> c = {}) const {
    backend_.emit(lower(std::move(m), std::move(c)), out);
  }

  /// The same into a file, which appears whole or not at all.
  void compile(graph_module<domain> m, const std::filesystem::path& path,
               context<domain> c = {}) const {
    const graph_module<domain> lowered = lower(std::move(m), std::move(c));
    atomic_file file(path);
    backend_.emit(lowered, [&](std::span<const std::byte> bytes) { file.write(bytes); });
    file.commit();
  }

private:
  static_assert(detail::suits_backend<Backend, detail::established_by<passes, domain>>(
      typename Backend::needs{}));

  Backend backend_;
};

}
