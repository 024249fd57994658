// The settings of a proof, with each type's sort made once.
#pragma once
#include <graft/proofs/settings.hpp>

#include <deque>

namespace graft::inline v0::detail::proving {

template <class Domain> class theory {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;

  static_assert(has_exceptions || never<Domain>,
                "graft: proofs build graphs by trial, so they need exceptions");
  static_assert(!std::is_same_v<data, std::monostate>,
                "graft: proofs replay what they find, so the domain needs its data");

  const proof_settings<Domain>& settings;

  /// Fails if the settings are incomplete.
  explicit theory(const proof_settings<Domain>& given) : settings(given) {
    if (settings.types.empty())
      fail("a proof needs some types for its inputs");
    if (!settings.sort_of)
      fail("a proof needs sort_of, in the domain or in the settings");
    if (settings.instances == 0 || settings.samples == 0)
      fail("a proof's instances and samples must not be 0");
    for (const type& listed : settings.types)
      sort_of(listed);
  }

  const smt::sort<data>& sort_of(const type& of) {
    for (const auto& [known, sort] : sorts_)
      if (attribute_traits<type>::equal(known, of))
        return sort;
    const auto make = [&] {
      smt::sort<data> made = settings.sort_of(of);
      if (made.name.empty() || !made.write || !made.read || made.values.empty())
        fail("a sort needs its name, write, read and some values");
      sorts_.emplace_back(of, std::move(made));
    };
    on_error(make, [&](const error& cause) {
      fail("the type ", attribute_text(of), " has no sort: ", cause.what());
    });
    return sorts_.back().second;
  }

  const smt::memory<state_of<Domain>>& memory() const {
    if (!settings.memory)
      fail("it is not pure, so the settings need a memory");
    return *settings.memory;
  }

  /// Data for a message.
  std::string show(const type& of, const data& held) {
    if constexpr (std::is_arithmetic_v<data> && sizeof(data) > 1)
      return message(held);
    else
      return sort_of(of).write(held);
  }

private:
  std::deque<std::pair<type, smt::sort<data>>> sorts_;
};

}
