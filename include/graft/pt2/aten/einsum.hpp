// Einstein summation, as matrix products from left to right.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// A tensor with a character for each axis.
struct labeled {
  expr x;
  std::string labels;
};

inline bool mentions(std::string_view labels, char label) {
  return labels.find(label) != labels.npos;
}

/// Those of `labels` that `others` has or, if not `shared`, lacks.
inline std::string filter_labels(std::string labels, std::string_view others, bool shared) {
  std::erase_if(labels, [&](char label) { return mentions(others, label) != shared; });
  return labels;
}

inline int_list axes_of_labels(const labeled& term, std::string_view labels) {
  int_list axes;
  for (const char label : labels) {
    if (!mentions(term.labels, label))
      fail("no operand has the label ", label);
    axes.push_back(static_cast<std::int64_t>(term.labels.find(label)));
  }
  return axes;
}

inline dimensions sizes_of_labels(const labeled& term, std::string_view labels) {
  return reorder(term.x.shape(), axes_of_labels(term, labels));
}

/// Takes the diagonal where a label repeats, and sums over the labels that are not `needed`.
inline labeled reduce_labels(labeled term, std::string_view needed) {
  for (std::size_t i = 0; i < term.labels.size();) {
    const char label = term.labels[i];
    if (const std::size_t twin = term.labels.find(label, i + 1); twin != std::string::npos) {
      term.x = diagonal(term.x, static_cast<std::int64_t>(i), static_cast<std::int64_t>(twin));
      term.labels.erase(twin, 1).erase(i, 1).push_back(label);
    } else {
      ++i;
    }
  }
  const int_list summed = axes_of_labels(term, filter_labels(term.labels, needed, false));
  return {term.x.reduce(reduction::sum, summed), filter_labels(term.labels, needed, true)};
}

inline labeled multiply(labeled a, labeled b, const std::string& needed) {
  a = reduce_labels(a, needed + b.labels);
  b = reduce_labels(b, needed + a.labels);
  const std::string shared = filter_labels(a.labels, b.labels, true);
  const std::string batch = filter_labels(shared, needed, true);
  const std::string inner = filter_labels(shared, needed, false);
  const std::string rows = filter_labels(a.labels, shared, false);
  const std::string columns = filter_labels(b.labels, shared, false);
  const dimensions depth = broadcast_shapes(sizes_of_labels(a, inner), sizes_of_labels(b, inner));
  // [batch..., own, inner]
  const auto as_matrices = [&](const labeled& term, const std::string& own) {
    const dimensions leading = sizes_of_labels(term, batch);
    const dimensions free = sizes_of_labels(term, own);
    return term.x.permute(axes_of_labels(term, batch + own + inner))
        .expand(joined({leading, free, depth}))
        .reshape(joined({leading, {product(free), product(depth)}}));
  };
  const expr left = as_matrices(a, rows);
  const expr right = as_matrices(b, columns).transpose(left.rank() - 2, left.rank() - 1);
  const expr both = inner.empty() ? left * right : left.matmul(right);
  return {both.reshape(joined({sizes(both, 0, std::ssize(batch)), sizes_of_labels(a, rows),
                               sizes_of_labels(b, columns)})),
          batch + rows + columns};
}

inline expr contract(const std::vector<labeled>& terms, const std::string& result) {
  if (terms.empty())
    fail("it has no operand");
  tensor::detail::check_rank_limit(result.size());
  for (const auto& [x, labels] : terms)
    if (std::ssize(labels) != x.rank())
      fail("an operand of rank ", x.rank(), " has ", labels.size(), " labels");
  // The labels that are still needed once each term has been multiplied in.
  std::vector<std::string> needed(terms.size(), result);
  for (std::size_t i = terms.size() - 1; i > 0; --i)
    needed[i - 1] = needed[i] + filter_labels(terms[i].labels, needed[i], false);
  labeled total = terms.front();
  for (std::size_t i = 1; i < terms.size(); ++i)
    total = multiply(total, terms[i], needed[i]);
  total = reduce_labels(total, result);
  return total.x.permute(axes_of_labels(total, result));
}

/// Labels that are no letters, for the last `count` axes of those that broadcast.
inline std::string unnamed_labels(std::int64_t count) {
  std::string labels;
  for (; count > 0; --count)
    labels += static_cast<char>(count);
  return labels;
}

inline std::string without_ellipsis(std::string labels, std::int64_t rank) {
  constexpr std::int64_t dots = 3;
  const std::size_t place = labels.find("...");
  return place == std::string::npos
             ? labels
             : labels.replace(place, dots, unnamed_labels(rank - std::ssize(labels) + dots));
}

inline expr einsum(call& c) {
  c.ignore({"path"});
  std::string equation(c.text("equation", ""));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  std::string inputs = equation.substr(0, arrow) + ',';
  std::vector<labeled> terms;
  std::string_view rest = inputs;
  for (const expr x : c.tensors("tensors")) {
    const std::string_view labels = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(labels.size() + 1, rest.size()));
    terms.push_back({x.cast(c.result().element), without_ellipsis(std::string(labels), x.rank())});
  }
  // Without an arrow, the result has the letters that occur once, in alphabetical order.
  std::string result = arrow == std::string::npos ? "..." : equation.substr(arrow + 2);
  for (char letter = 'A'; letter <= 'z' && arrow == std::string::npos; ++letter)
    if (std::count(inputs.begin(), inputs.end(), letter) == 1)
      result += letter;
  return contract(terms, without_ellipsis(result, c.result().rank()));
}

/// Sums over pairs of axes. The others of `a` come first, then those of `b`.
inline expr tensor_dot(expr a, expr b, const int_list& of_a, const int_list& of_b) {
  const std::string all = unnamed_labels(a.rank() + b.rank());
  labeled left{a, all.substr(0, a.rank())};
  labeled right{b, all.substr(a.rank())};
  if (of_a.size() != of_b.size() || std::ssize(of_a) > std::min(a.rank(), b.rank()))
    fail("the axes ", list_text(of_a), " and ", list_text(of_b), " do not pair up");
  for (std::size_t i = 0; i < of_a.size(); ++i)
    right.labels[wrap_axis(of_b[i], b.rank())] = left.labels[wrap_axis(of_a[i], a.rank())];
  return contract({left, right}, filter_labels(left.labels, right.labels, false) +
                                     filter_labels(right.labels, left.labels, false));
}

}
