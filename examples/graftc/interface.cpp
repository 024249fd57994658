// The options that change a model's inputs and outputs, for any backend.
#include "graftc.hpp"
#include <graft/passes.hpp>

#include <graft/passes/channels_last_io.hpp>
#include <graft/passes/drop_unread_counters.hpp>
#include <graft/passes/int32_io.hpp>
#include <graft/passes/integer_io.hpp>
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

/// What each buffer holds before the first run. One that is only written starts as zeros.
std::map<std::string, lazy_array> initial_state(const tensor_module& m) {
  using graft::captures::outer, graft::captures::x;
  std::map<std::string, lazy_array> found;
  for (const auto& [name, g] : m.functions) {
    for (const auto read : matches(g, words::state[outer]()))
      found.insert_or_assign(read[outer].name, read[outer].initial);
    for (const auto write : matches(g, words::set_state[outer](x)))
      found.emplace(
          write[outer].name,
          array::scalar(write.type(x).element, 0).expanded(fixed_shape(write.type(x).shape)));
  }
  return found;
}

array in_layout(const array& data, const arguments& options) {
  return options.has("--channels-last-io") && data.rank() == 4 ? data.permuted({0, 2, 3, 1}) : data;
}

void run_pass(std::string_view name, tensor_module& m, context& c) {
  interface_passes().run(m, std::array{std::string(name)}, c);
}

std::string state_notes(const interface_changes& changes, const arguments& options) {
  for (const auto& [name, data] : changes.initial_state)
    if (!options.has("--initial-state") &&
        std::ranges::any_of(data.get().to_vector<double>(), [](double x) { return x != 0; }))
      return message("The buffer ", name,
                     " does not start at 0. --initial-state DIR writes the first values.\n");
  return {};
}

std::string expose_integers(tensor_module& m, context& c) {
  graft::run<shared_pipeline>(m, c);
  std::string notes;
  for (const std::string& method : methods_of(m))
    for (const auto& [name, element, scale, zero_point] : integer_io::ports_of(m.function(method)))
      notes += message(method == "forward" ? "" : method + '/', name, " is ", element,
                       ", with the scale ", scale, " and the zero point ", zero_point, "\n");
  if (notes.empty())
    fail("--integer-io needs a model that quantises an input or dequantises an output, with one "
         "fixed scale; quantise its activations with PT2E or TICO before the export");
  run_pass(integer_io::name, m, c);
  return notes;
}

} // namespace

std::map<std::string, int_list> given_shapes(const arguments& options) {
  constexpr std::string_view example = "INPUT=1x128";
  std::map<std::string, int_list> wanted;
  for (const auto& [input, sizes] : options.by_name("--shape", example)) {
    const auto shape = parse_shape(sizes);
    if (!shape)
      throw usage_error(message("--shape takes ", example, ", not '", input, '=', sizes, "'"));
    wanted.emplace(input, *shape);
  }
  return wanted;
}

void fix_shapes(tensor_module& m, const arguments& options) {
  context c = context_for(options, m);
  c.options.set(pin_shapes::options{given_shapes(options)});
  if (options.has("--shape"))
    graft::run<pin_shapes>(m, c);
}

interface_changes change_interface(tensor_module& m, const arguments& options) {
  interface_changes changes;
  if (!options.has("--state-as-io") && !options.has("--channels-last-io") &&
      !options.has("--integer-io") && !options.has("--int32-io"))
    return changes;
  context c = context_for(options, m);
  refuse_unknown_operators(m);
  graft::run<prepare>(m, c);
  if (options.has("--integer-io"))
    changes.notes = expose_integers(m, c);
  if (options.has("--int32-io")) // Before the state, whose input and output must have one type.
    run_pass(int32_io::name, m, c);
  if (options.has("--state-as-io")) {
    run_pass(drop_unread_counters::name, m, c);
    changes.initial_state = initial_state(m);
    changes.notes += state_notes(changes, options);
    run_pass(state_as_io::name, m, c);
  }
  if (options.has("--channels-last-io"))
    run_pass(channels_last_io::name, m, c);
  return changes;
}

std::vector<array> changed_samples(const arguments& options, const tensor_graph& g) {
  std::vector<array> samples =
      has_text_model(options) ? std::vector<array>() : sample_inputs(options);
  if (samples.empty())
    return samples;
  const graft::values inputs = g.inputs();
  const auto state = options.has("--state-as-io") ? initial_state(read_unchanged(options))
                                                  : std::map<std::string, lazy_array>();
  for (std::size_t i = samples.size(); i < inputs.size() && !state.empty(); ++i) {
    const std::string& name = g.input_name(i);
    const auto known = state.find(name);
    samples.push_back(
        (known != state.end() ? known->second : state.at(name.substr(name.find('.') + 1))).get());
  }
  for (std::size_t i = 0; i < std::min(samples.size(), inputs.size()); ++i) {
    samples[i] = in_layout(samples[i], options);
    // Any integers will do for an input that has become integers, so they count up and wrap.
    if (const graft::dtype element = g.type_of(inputs[i]).element;
        is_integer(element) && is_floating(samples[i].element()))
      samples[i] = array::iota(samples[i].shape()).to(element);
    else if (options.has("--int32-io") && element == graft::dtype::int32)
      samples[i] = samples[i].to(element);
  }
  return samples;
}

void write_initial_state(const interface_changes& changes, const arguments& options) {
  if (!options.has("--initial-state"))
    return;
  const std::filesystem::path folder = path_of(options.text("--initial-state"));
  for (const auto& [name, data] : changes.initial_state)
    if (name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos)
      fail("the buffer ", name, " cannot give its name to a file; rename it in the model");
  create_folder(folder);
  for (const auto& [name, data] : changes.initial_state) {
    // NumPy has no bfloat16.
    const bool widens = data.element() == graft::dtype::bfloat16;
    write_npy(in_layout(data.get().to(widens ? graft::dtype::float32 : data.element()), options),
              folder / path_of(name + ".npy"));
  }
}

context context_for(const arguments& options, const tensor_module& m) {
  const std::vector<std::string> skipped = options.all("--skip");
  check_pass_names(skipped);
  std::vector<std::string> preserved = options.all("--preserve");
  for (const std::string& archive : std::span(options.models()).subspan(1))
    preserved.push_back(method_of(archive));
  // The chosen method has become `forward`, and a weight may have become an input.
  const auto is_port = [&](const std::string& name) {
    for (const auto& [function, g] : m.functions)
      for (std::size_t i = 0; options.has("--state-as-io") && i < g.inputs().size(); ++i)
        if (g.input_name(i) == name || g.input_name(i) == "self." + name)
          return !initial_state(m).contains(name);
    return false;
  };
  std::erase_if(preserved, [&](const std::string& name) {
    return !m.functions.contains(name) && (name == alias_of(m.function()) || is_port(name));
  });
  context c;
  c.verify = options.has("--verify");
  c.skip.insert(skipped.begin(), skipped.end());
  c.options.set(freeze::options{std::move(preserved)});
  return c;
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
  return pass_table::of<pin_shapes, drop_unread_counters, state_as_io, channels_last_io, integer_io,
                        int32_io>();
}

}
