// Runs a module on calibration inputs, and sums XᵀX over the input rows of each linear layer.
#pragma once
#include <graft/passes/detail/ports.hpp>
#include <graft/passes/detail/weight_uses.hpp>
#include <graft/tensor/interpreter.hpp>

namespace graft::inline v0::tensor::detail {

/// The sums for one method. Layers in its branches get none.
class input_statistics {
public:
  /// `wanted` says which of the weights need them.
  input_statistics(const tensor_module& m, std::string method, const float_weights& weights,
                   const std::vector<bool>& wanted)
      : method_(std::move(method)), probe_(m) {
    const tensor_graph& g = m.function(method_);
    std::map<value, std::size_t> places;
    probe_.function(method_) = convert(g, [&](conversion<domain>& c, node_id n) {
      if (is_sink(g, n))
        return;
      c.copy(n);
      const auto layer = match_at(g, {n, 0}, words::linear(any, captures::w, maybe(any)));
      const lazy_array* data = layer ? constant_of(g, (*layer)[captures::w]) : nullptr;
      const auto weight = data != nullptr ? weights.position_of(*data) : std::nullopt;
      if (!weight || !wanted[*weight])
        return;
      const auto [place, is_new] = places.emplace(g.operand(n, 0), inputs_.size());
      if (is_new) {
        inputs_.emplace_back();
        c.to.output(message("input_", place->second), c[g.operand(n, 0)]);
      }
      inputs_[place->second].weights.push_back(*weight);
    });
  }

  /// Each run starts from the first state. `grams` has a place for each weight.
  void add_run(const std::vector<array>& inputs, std::vector<array>& grams) {
    // Short runs are gathered, since adding to the sums costs as much as some dozen rows.
    constexpr std::int64_t enough_rows = 256;
    const std::vector<array> seen = interpreter(probe_).run(inputs, method_);
    for (std::size_t i = 0; i < seen.size(); ++i) {
      layer_input& input = inputs_[i];
      const std::vector<float> rows = seen[i].to_vector<float>();
      if (!std::ranges::all_of(rows, [](float number) { return std::isfinite(number); }))
        fail("the input of a layer is not finite");
      input.width = seen[i].shape().back();
      input.rows.insert(input.rows.end(), rows.begin(), rows.end());
      if (std::ssize(input.rows) >= enough_rows * input.width)
        flush(input, grams);
    }
  }

  void finish(std::vector<array>& grams) {
    for (layer_input& input : inputs_)
      flush(input, grams);
  }

private:
  struct layer_input {
    /// The weights that multiply it.
    std::vector<std::size_t> weights;
    std::int64_t width = 1;
    std::vector<float> rows;
  };

  static void flush(layer_input& input, std::vector<array>& grams) {
    if (input.rows.empty())
      return;
    const int_list shape{std::ssize(input.rows) / input.width, input.width};
    const array x = array::of(shape, std::exchange(input.rows, {}));
    const array gram = matrix_product(x.moved(1, 0), x);
    for (const std::size_t weight : input.weights)
      grams[weight] = grams[weight].size() == 0 ? gram : grams[weight] + gram;
  }

  std::string method_;
  tensor_module probe_;
  std::vector<layer_input> inputs_;
};

}
