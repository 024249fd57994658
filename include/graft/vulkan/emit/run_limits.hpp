// Finds the limits that a program may pass at sizes that its export allows. Such a run is refused,
// so the user is told when compiling.
#pragma once
#include <graft/vulkan/profile.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// The amounts that may be above a limit, without those that another is known to be above.
class excesses {
public:
  struct excess {
    size_expr amount;
    std::string place;
  };

  explicit excesses(std::int64_t limit) : limit_(limit) {}

  void note(const size_expr& amount, const std::string& place) {
    const auto covers = [&](const excess& known) { return provably_at_most(amount, known.amount); };
    if (amount.range().high <= limit_ || std::ranges::any_of(found_, covers))
      return;
    std::erase_if(found_,
                  [&](const excess& known) { return provably_at_most(known.amount, amount); });
    if (found_.size() < most_kept)
      found_.push_back({amount, place});
  }

  const std::vector<excess>& found() const { return found_; }

private:
  static constexpr std::size_t most_kept = 3;

  std::int64_t limit_;
  std::vector<excess> found_;
};

/// One sentence for each.
inline std::vector<std::string> limits_within_reach(const gvk::method& method,
                                                    const profile& target) {
  excesses bytes(target.storage_bytes);
  excesses steps(most_loop_steps);
  for (const gvk::dispatch& dispatch : method.dispatches) {
    for (const std::uint32_t buffer : dispatch.buffers)
      bytes.note(method.buffers[buffer].bytes, dispatch.label);
    steps.note(dispatch.loop_steps, dispatch.label);
  }
  std::vector<std::string> sentences;
  for (const auto& [amount, place] : bytes.found())
    sentences.push_back(message(place, " takes a tensor of ", amount, " bytes, which may pass the ",
                                target.name, " profile's limit of ", target.storage_bytes >> 20,
                                " MiB"));
  for (const auto& [amount, place] : steps.found())
    sentences.push_back(
        message(place, " loops ", amount, " times, which may pass the limit of ", most_loop_steps));
  return sentences;
}

}
