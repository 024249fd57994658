// The options that change a model's inputs and outputs, for any backend.
#include "graftc.hpp"
#include <graft/passes.hpp>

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

pin_shapes::options shapes_of(const arguments& options) {
  pin_shapes::options wanted;
  for (const std::string& text : options.all("--shape")) {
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

context context_preserving(std::vector<std::string> names, const arguments& options) {
  const std::vector<std::string> skipped = options.all("--skip");
  check_pass_names(skipped);
  context c;
  c.verify = options.has("--verify");
  c.skip.insert(skipped.begin(), skipped.end());
  c.options.set(freeze::options{std::move(names)});
  return c;
}

/// A shape for each input of `forward` that brings a new symbol, with every symbol about `near`.
pin_shapes::options shapes_near(std::int64_t near, const tensor_graph& g) {
  pin_shapes::options wanted;
  std::vector<const graft::size_atom*> symbols;
  graft::size_bindings sizes;
  const graft::values inputs = g.inputs();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const dimensions& shape = g.type_of(inputs[i]).shape;
    for (const graft::size_expr& size : shape)
      collect_symbols(size, symbols);
    const std::size_t known = sizes.size();
    for (const graft::size_atom* symbol : symbols)
      sizes.emplace(symbol->name,
                    std::clamp<std::int64_t>(near, symbol->range.low, symbol->range.high));
    if (sizes.size() > known)
      wanted.shapes[g.input_name(i).empty() ? message(i) : g.input_name(i)] =
          fixed_shape(shape, sizes);
  }
  return wanted;
}

/// Fixes the sizes of `m` to the first of a few that its guards allow, and returns the shapes.
std::optional<pin_shapes::options> pin_to_trial_sizes(tensor_module& m, context c) {
  for (const std::int64_t size : {8, 9, 12, 30, 64, 224, 1}) {
    tensor_module pinned = m;
    try {
      c.options.set(shapes_near(size, m.function()));
      graft::run<pin_shapes>(pinned, c);
    } catch (const graft::error&) {
      continue;
    }
    m = std::move(pinned);
    return c.options.get<pin_shapes::options>();
  }
  return std::nullopt;
}

/// Nothing unless the model is accepted with fixed sizes.
std::string shape_advice(tensor_module m, const transformation& transform,
                         const arguments& options) {
  const context c = context_for(options, m);
  const std::optional<pin_shapes::options> shapes = pin_to_trial_sizes(m, c);
  if (!shapes)
    return {};
  try {
    transform(std::move(m), c);
  } catch (const graft::error&) {
    return {};
  }
  std::string advice = "\nFixing the dynamic sizes cures this, as in";
  for (const auto& [name, shape] : shapes->shapes) {
    advice += message(" --shape ", graft::escaped(name));
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      advice += message(axis == 0 ? '=' : 'x', shape[axis]);
  }
  return advice;
}

} // namespace

void change_interface(tensor_module& m, const arguments& options) {
  context c = context_preserving(options.all("--preserve"), options);
  c.options.set(shapes_of(options));
  if (options.has("--shape"))
    graft::run<pin_shapes>(m, c);
  if (!options.has("--state-as-io") && !options.has("--channels-last-io"))
    return;
  refuse_unknown_operators(m);
  graft::run<prepare>(m, c);
  if (options.has("--state-as-io"))
    interface_passes().run(m, std::array{std::string(state_as_io::name)}, c);
  if (options.has("--channels-last-io"))
    interface_passes().run(m, std::array{std::string(channels_last_io::name)}, c);
}

context context_for(const arguments& options, const tensor_module& m) {
  std::vector<std::string> preserved = options.all("--preserve");
  // The weights among them have become inputs.
  if (options.has("--state-as-io"))
    std::erase_if(preserved, [&](const std::string& name) { return !m.functions.contains(name); });
  return context_preserving(std::move(preserved), options);
}

tensor_module transform_or_advise(tensor_module m, const transformation& transform,
                                  const arguments& options, context c) {
  const tensor_graph& g = m.function();
  if (std::ranges::all_of(g.inputs(), [&](graft::value v) { return g.type_of(v).is_static(); }))
    return transform(std::move(m), std::move(c));
  try {
    return transform(m, std::move(c));
  } catch (const graft::error& cause) {
    fail(cause.what(), shape_advice(std::move(m), transform, options));
  }
}

pass_table interface_passes() {
  return pass_table::of<pin_shapes, state_as_io, channels_last_io>();
}

}
