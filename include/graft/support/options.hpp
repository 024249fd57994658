// Settings chosen at run time, each known by its type.
#pragma once
#include <graft/support/error.hpp>
#include <graft/support/type_key.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace graft::inline v0 {

/// Settings of any types, with one value for each type. One shared library may set what another
/// gets, whichever compilers built them. A type is known by its qualified name, so declare none
/// inside a function.
class option_set {
public:
  /// Keeps a copy, which hides any earlier one of that type.
  template <class Options> void set(Options options) {
    entries_.push_back({&detail::key_of<Options>, thrower_of<Options>(),
                        std::make_shared<const Options>(std::move(options))});
  }

  /// What was set last, or else the defaults.
  template <class Options> const Options& get() const {
    static const Options defaults{};
    const auto* found = find<Options>();
    return found != nullptr ? *found : defaults;
  }

  /// What was set last, or null. Without exceptions, fails if another compiler built the setter.
  template <class Options> const Options* find() const {
    using plain = std::remove_cv_t<Options>;
    return static_cast<const Options*>(find(detail::key_of<plain>, catches_pointer<plain>));
  }

private:
  using thrower = void (*)();

  struct entry {
    const detail::type_key* key;
    thrower throws;
    std::shared_ptr<const void> options;
  };

  // Compilers spell a type differently, but mangle it alike. Without RTTI, only a handler compares
  // mangled names.
#ifdef __cpp_exceptions
  // NOLINTBEGIN(misc-throw-by-value-catch-by-reference,cert-err09-cpp,cert-err61-cpp)
  template <class Options> static thrower thrower_of() {
    return [] { throw static_cast<Options*>(nullptr); };
  }

  template <class Options> static bool catches_pointer(thrower throws) {
    try {
      throws();
    } catch (Options*) {
      return true;
    } catch (...) {
      return false;
    }
    return false;
  }
  // NOLINTEND(misc-throw-by-value-catch-by-reference,cert-err09-cpp,cert-err61-cpp)
#else
  template <class Options> static thrower thrower_of() { return nullptr; }
  template <class Options> static bool catches_pointer(thrower) { refuse_other_compiler(); }
#endif

  [[noreturn]] static void refuse_other_compiler() {
    fail("without exceptions, options must be set and read by code from one compiler");
  }

  const void* find(const detail::type_key& wanted, bool (*catches)(thrower)) const {
    for (std::size_t i = entries_.size(); i-- > 0;) {
      const entry& held = entries_[i];
      if (!may_be_same(*held.key, wanted))
        continue;
      if (held.key->compiler != wanted.compiler && held.throws == nullptr)
        refuse_other_compiler();
      if (held.key->compiler == wanted.compiler || catches(held.throws))
        return held.options.get();
    }
    return nullptr;
  }

  std::vector<entry> entries_;
};

namespace detail {
inline const option_set no_options;
} // namespace detail

}
