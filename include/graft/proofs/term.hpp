// Terms, which are SMT-LIB text.
#pragma once
#include <graft/support/error.hpp>

#include <vector>

namespace graft::inline v0::smt {

/// `apply("bvadd", a, b)` is `(bvadd a b)`. The arguments are joined as `message` joins its parts.
template <class... Arguments>
std::string apply(std::string_view function, const Arguments&... arguments) {
  std::string text = message("(", function);
  ((text += message(" ", arguments)), ...);
  return text + ")";
}

/// One term for each of an operator's results: none, one, or `{quotient, remainder}`.
class terms {
public:
  terms() = default;
  terms(std::string one) : all_{std::move(one)} {}
  terms(const char* one) : all_{one} {}
  terms(std::initializer_list<std::string> several) : all_(several) {}
  terms(std::vector<std::string> several) : all_(std::move(several)) {}

  const std::vector<std::string>& all() const { return all_; }

private:
  std::vector<std::string> all_;
};

}
