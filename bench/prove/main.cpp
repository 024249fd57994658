// prove_bench [-v]: proves the true rules and refutes the planted ones, at 8 bits and at 32.
#include "planted_faults.hpp"
#include "true_rules.hpp"

#include <iomanip>
#include <iostream>

namespace peepholes {

struct outcome {
  std::size_t rules = 0;
  /// How many got the expected verdict at both widths, and how many its opposite at either.
  std::size_t right = 0;
  std::size_t wrong = 0;
};

template <class Pass> outcome judge(verdict expected, verdict opposite, bool shows_all) {
  const auto start = std::chrono::steady_clock::now();
  const auto narrow = prove_pass<Pass>(settings_at(width::i8));
  const auto wide = prove_pass<Pass>(settings_at(width::i32));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  outcome counted{narrow.size()};
  std::size_t fired = 0;
  std::array<std::size_t, 2> exhaustive{};
  for (std::size_t i = 0; i < narrow.size(); ++i) {
    counted.right += narrow[i].verdict == expected && wide[i].verdict == expected ? 1 : 0;
    counted.wrong += narrow[i].verdict == opposite || wide[i].verdict == opposite ? 1 : 0;
    exhaustive[0] += narrow[i].is_exhaustive ? 1 : 0;
    exhaustive[1] += wide[i].is_exhaustive ? 1 : 0;
    for (const proof<integers>* each : {&narrow[i], &wide[i]}) {
      fired += each->fired;
      if (shows_all || each->verdict != expected)
        std::cout << to_string(*each);
    }
  }
  std::cout << Pass::name << ": " << counted.right << " of " << counted.rules << ' '
            << to_string(expected) << " at both widths in " << std::fixed << std::setprecision(1)
            << time.count() << " s, on " << fired << " rewritten instances\n";
  if (expected == verdict::proved)
    std::cout << "exhaustive: " << exhaustive[0] << " at 8 bits, " << exhaustive[1] << " at 32\n";
  return counted;
}

inline bool encodings_are_right() {
  proof_settings<integers> settings = settings_at(width::i8);
  settings.types.push_back(width::i32);
  settings.samples = 500;
  const encoding_check checked = check_encodings(settings);
  std::cout << "encodings: " << to_string(checked);
  return checked.faults.empty();
}

} // namespace peepholes

int main(int count, char** arguments) try {
  using namespace peepholes;
  const bool shows_all = count > 1 && std::string_view(arguments[1]) == "-v";
  if (!encodings_are_right())
    return 1;
  const outcome real = judge<true_rules>(verdict::proved, verdict::refuted, shows_all);
  const outcome planted = judge<planted_faults>(verdict::refuted, verdict::proved, shows_all);
  std::cout << "proved " << real.right << " planted " << planted.rules << " refuted "
            << planted.right << '\n';
  return real.wrong + planted.wrong == 0 ? 0 : 1;
} catch (const graft::error& cause) {
  std::cerr << cause.what() << '\n';
  return 1;
}
