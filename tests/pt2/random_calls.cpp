// Every spelling, on arguments that torch would never give it. Under the sanitizers this finds
// indices out of range and overflows. GRAFT_RANDOM_CALLS sets the number of calls for each.
#include "files.hpp"

#include <graft/pt2.hpp>

#include <cstdlib>
#include <random>
#include <sstream>

namespace pt2_test {

using namespace graft;

class call_maker {
public:
  /// Whether the first argument is complex, and some other arguments and results.
  bool makes_complex = false;

  call_maker() {
    for (const auto& [kind, names] : entries{
             {"tensor",
              "append attn_mask b_hh b_ih bias g grid index key mask offs offsets other "
              "per_sample_weights pos_weight prepend q rois running_mean running_var scales "
              "src zero_point zero_points "
              "scores sorter target value values w_hh w_ih weight window x"},
             {"tensors", "hx indices params tensors"},
             {"integer",
              "axis bins col diagonal dim dim1 dim2 dimension divisor_override end "
              "end_dim group_size groups ignore_index interpolation_mode k length m n num_groups "
              "num_layers offset ord p padding_idx padding_mode quant_max quant_min "
              "reduction repeats row start start_dim step steps storage_offset "
              "edge_order hop_length ind last_dim_size n_fft normalization offset_groups "
              "pooled_height pooled_width sampling_ratio win_length"},
             {"integers",
              "block_size destination dilation dims kernel_size normalized_shape output_padding "
              "padding shifts size sizes source stride"},
             {"real", "alpha beta correction decimals dropout eps fill_value max max_norm maxnorm "
                      "iou_threshold min norm_type s scale spatial_scale threshold window_length"},
             {"reals", "scale_factors"},
             {"flag", "accumulate align_corners batch_first bidirectional ceil_mode has_biases "
                      "keepdim left return_counts return_inverse transposed upper use_input_stats"},
             {"text", "equation"}}) {
      std::istringstream words(names);
      for (std::string name; words >> name;)
        named_.emplace_back(kind, name);
    }
    for (pt2::expr& x : tensors_)
      x = {graph_, graph_.input("x", any_type())};
  }

  /// Most tensors of one call are the same, or few calls would get past the first check.
  pt2::call make(std::string_view name) {
    usual_ = any_tensor();
    std::vector<pt2::detail::argument> arguments;
    arguments.reserve(named_.size());
    for (const char* position : {"self", "second", "third", "fourth"})
      arguments.push_back(argument(position, arguments.empty() || one_in(2) ? "tensor" : ""));
    for (const auto& [kind, word] : named_)
      if (!one_in(3))
        arguments.push_back(argument(word, kind));
    std::vector<tensor::tensor_type> results;
    for (std::size_t count = pick<std::size_t>({1, 1, 1, 1, 1, 2, 3, 0}); count > 0; --count)
      results.push_back(likely_tensor().type());
    std::vector<bool> are_complex;
    for (tensor::tensor_type& result : results) {
      are_complex.push_back(makes_complex && !one_in(4));
      result.shape.resize(result.shape.size() + (are_complex.back() ? 1 : 0), 2);
    }
    return {graph_, sizes_, name, std::move(arguments), std::move(results), are_complex};
  }

private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  template <class Item> Item pick(std::initializer_list<Item> items) {
    return items.begin()[random_() % items.size()];
  }

  tensor::tensor_type any_type() {
    tensor::tensor_type made{
        one_in(3) ? pick({dtype::int64, dtype::boolean, dtype::float16}) : dtype::float32, {}};
    for (std::size_t rank = random_() % 6; rank > 0; --rank)
      made.shape.push_back(one_in(8) ? size_expr::symbol("n", {1})
                                     : size_expr(pick({2, 2, 2, 2, 1, 3, 0})));
    return made;
  }
  pt2::expr any_tensor() { return tensors_[random_() % tensors_.size()]; }
  pt2::expr likely_tensor() { return one_in(3) ? any_tensor() : usual_; }

  std::int64_t integer() {
    using limits = std::numeric_limits<std::int64_t>;
    return one_in(4) ? pick<std::int64_t>({limits::max(), limits::min(), limits::min() + 9,
                                           limits::max() / 2, limits::min() / 2, 1LL << 31, 64, -5})
                     : pick({1, 1, 1, 2, 0, -1});
  }

  pt2::detail::datum item(std::string_view kind) {
    using limits = std::numeric_limits<double>;
    if (one_in(40))
      return {};
    if (kind.starts_with("tensor"))
      return pt2::operand{likely_tensor()};
    if (kind.starts_with("integer"))
      return size_expr(integer());
    if (kind.starts_with("real"))
      return pick({1.0, 0.5, 2.0, 0.0, -1.0, 1e-9, 1e300, limits::infinity(), limits::quiet_NaN()});
    if (kind == "flag")
      return one_in(2);
    return pick<std::string_view>({"ij,jk", "ii->", "...i,...i->...", "i->ii", ",->...", ""});
  }

  pt2::detail::argument argument(std::string_view name, std::string_view kind) {
    if (kind.empty() || one_in(8))
      kind = pick<std::string_view>({"tensor", "tensors", "integer", "integers", "real"});
    pt2::detail::argument made{name, {}, kind.ends_with('s'), program_.root()["meta"]};
    for (int count = made.is_list ? pick({0, 1, 1, 2, 2, 3, 4}) : 1; count > 0; --count)
      made.items.push_back(item(kind));
    const bool may_be_complex = makes_complex && (name == "self" || one_in(40));
    for (pt2::detail::datum& entry : made.items)
      if (auto* x = std::get_if<pt2::operand>(&entry); x != nullptr && may_be_complex)
        *x = {pt2::detail::aten::join_pairs({x->value}), false, true};
    return made;
  }

  pt2::detail::json_document program_{
      R"({"graph_module": {"graph": {"tensor_values": {}}},
          "meta": {"strides": [{"as_int": 1}], "storage_offset": {"as_int": 0}}})",
      "a program"};
  pt2::detail::size_names size_names_;
  pt2::detail::size_table sizes_{program_.root(), {}, size_names_};
  std::mt19937 random_{1};
  entries named_;
  tensor::tensor_graph graph_;
  std::array<pt2::expr, 100> tensors_;
  pt2::expr usual_;
};

/// The share of the calls that are read.
double share_read(const pt2::spelling_table& table, bool makes_complex) {
  const char* const asked = std::getenv("GRAFT_RANDOM_CALLS");
  const int rounds = asked != nullptr ? std::stoi(asked) : 10;
  call_maker calls;
  calls.makes_complex = makes_complex;
  std::size_t read = 0;
  for (const std::string& qualified : table.names()) {
    CAPTURE(qualified);
    const std::string_view rest = std::string_view(qualified).substr(qualified.rfind(':') + 1);
    for (int round = 0; round < rounds; ++round) {
      pt2::call c = calls.make(rest.substr(0, rest.find('.')));
      read += refusal([&] { table.find(qualified)->read(c); }) == "no error" ? 1 : 0;
    }
  }
  return static_cast<double>(read) / static_cast<double>(table.names().size() * rounds);
}

TEST_CASE("a spelling reads any arguments or refuses them, and nothing worse") {
  CHECK(share_read(pt2::detail::aten_spellings(), false) > 0.25);
  CHECK(share_read(pt2::detail::complex_spellings(), true) > 0.1);
}

} // namespace pt2_test
