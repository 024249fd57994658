// Rewrites a graph, includes each component that the package has, and links glslang if it can.
#include <graft/engine.hpp>
#ifdef WITH_PT2
#include <graft/pt2.hpp>
#endif
#ifdef WITH_CIRCLE
#include <graft/circle.hpp>
#endif
#ifdef WITH_VULKAN
#include <graft/vulkan.hpp>
#endif

struct signs {
  using type = int;
};

struct flip_op {
  static constexpr graft::op_signature signature{.name = "flip", .operands = 1, .pure = true};
  static int infer(int width) { return width; }
};

using graft::captures::x;
inline constexpr graft::op<flip_op> flip;
inline constexpr graft::rule cancel{"cancel", flip(flip(x)), x};

int main() {
#ifdef WITH_VULKAN
  if (graft::vulkan::glslang_compiler::compile("#version 450\nvoid main() {}").empty())
    return 1;
#endif
  graft::graph<signs> g;
  g.output("y", g.add(flip_op{}, g.add(flip_op{}, g.input("x", 8))));
  graft::rewrite<cancel>(g);
  return to_text(g).find("flip") == std::string::npos ? 0 : 1;
}
