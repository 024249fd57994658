// Compiles shaders on several threads.
#pragma once
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// Calls `compile` for each position below `count`, and passes on what it throws.
inline void for_each_shader(std::size_t count, const std::function<void(std::size_t)>& compile) {
  constexpr std::size_t shaders_worth_a_thread = 3;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++)
      compile(i);
  };
  const std::size_t threads =
      std::min<std::size_t>(std::thread::hardware_concurrency(), count / shaders_worth_a_thread);
  std::vector<std::future<void>> helpers;
  // Where no thread can be started, the work falls to this one.
  for (std::size_t i = 1; i < threads; ++i)
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work));
  work();
  for (std::future<void>& helper : helpers)
    helper.get();
}

}
