// The options that change a model's inputs and outputs, for any backend.
#include "graftc.hpp"
#include "precompiled_passes.hpp"

#include <graft/passes/channels_last_io.hpp>
#include <graft/passes/pin_shapes.hpp>
#include <graft/passes/state_as_io.hpp>

namespace graftc {
namespace {

using namespace graft::tensor;

/// "1x128"
std::optional<int_list> parse_shape(std::string_view text) {
  int_list shape;
  for (std::size_t start = 0, end = 0; !text.empty() && start <= text.size(); start = end + 1) {
    end = std::min(text.find('x', start), text.size());
    const auto [stop, problem] =
        std::from_chars(text.data() + start, text.data() + end, shape.emplace_back());
    if (problem != std::errc{} || stop != text.data() + end || shape.back() < 0)
      return std::nullopt;
  }
  return shape;
}

pin_shapes::options shapes_of(const arguments& given) {
  pin_shapes::options wanted;
  for (const std::string& text : given.all("--shape")) {
    const std::size_t equals = text.rfind('=');
    const auto shape =
        equals == std::string::npos ? std::nullopt : parse_shape(text.substr(equals + 1));
    if (!shape)
      throw usage_error(message("--shape takes INPUT=1x128, not '", text, "'"));
    if (!wanted.shapes.emplace(text.substr(0, equals), *shape).second)
      throw usage_error(message("--shape names ", text.substr(0, equals), " twice"));
  }
  return wanted;
}

} // namespace

void change_interface(tensor_module& m, const arguments& given) {
  context c = context_for(given);
  c.options.set(shapes_of(given));
  if (given.has("--shape"))
    graft::run<pin_shapes>(m, c);
  if (given.has("--state-as-io") || given.has("--channels-last-io"))
    refuse_unknown_operators(m);
  if (given.has("--state-as-io"))
    graft::run<graft::pipeline<prepare, state_as_io>>(m, c);
  if (given.has("--channels-last-io"))
    graft::run<graft::pipeline<prepare, channels_last_io>>(m, c);
}

pass_table interface_passes() {
  return pass_table::of<pin_shapes, state_as_io, channels_last_io>();
}

}
