// Converters for complex tensors, made from those for real ones. The real converter is only ever
// shown parts, in calls of its own.
#pragma once
#include <graft/pt2/complex/formulas.hpp>

namespace graft::inline v0::pt2::detail::aten {

enum class complex_part : std::uint8_t { real, imaginary, modulus, zero };

inline bool is_complex(const datum& entry) {
  const auto* x = std::get_if<operand>(&entry);
  return x != nullptr && x->is_complex;
}

/// Of a tensor or a number, complex or not. A real one counts as its own modulus.
inline datum part_of(const datum& entry, complex_part part) {
  const auto* x = std::get_if<operand>(&entry);
  if (!is_complex(entry)) {
    if (part == complex_part::real || part == complex_part::modulus || entry.index() == 0)
      return entry;
    return x != nullptr ? datum(operand{full_like(x->value, 0), x->is_number}) : size_expr(0);
  }
  if (const auto* literal = x->is_number ? constant_of(x->value.graph(), x->value) : nullptr) {
    const std::vector<double> z = literal->get().to_vector<double>();
    return std::array{z[0], z[1], std::hypot(z[0], z[1]), 0.0}[static_cast<std::size_t>(part)];
  }
  const complex_expr z = split_pairs(x->value);
  if (part == complex_part::real || part == complex_part::imaginary)
    return operand{part == complex_part::real ? z.re : z.im};
  return operand{part == complex_part::modulus ? modulus(z) : full_like(z.re, 0)};
}

/// Gives what stands for one item of the argument with that name.
using substitution = std::function<datum(std::string_view name, const datum&)>;

/// What `real` makes of the call, once no argument or result is complex.
inline exprs read_as_real(call& c, const converter& real, const substitution& substitute) {
  std::vector<argument> arguments = c.arguments();
  for (argument& passed : arguments)
    for (datum& entry : passed.items) {
      entry = passed.name == "out" ? datum() : substitute(passed.name, entry);
      if (is_complex(entry))
        fail("the argument ", passed.name, " must not be complex");
    }
  std::vector<tensor_type> results = c.results();
  for (std::size_t i = 0; i < results.size(); ++i)
    if (c.gives_complex(i))
      results[i].shape.pop_back();
  call inner(c.graph(), c.symbols(), c.name(), std::move(arguments), std::move(results));
  exprs made = real.read(inner);
  for (int i = 0; i < std::ssize(c.arguments()); ++i)
    if (inner.arguments()[i].was_read)
      c.ignore({i});
  return made;
}

/// Whether the argument holds elements, and not positions, sizes or a factor.
inline bool holds_elements(const call& c, std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"A", "a", "append", "fill_value", "input", "other", "prepend", "s", "self", "source", "src",
       "tensors", "value", "values", "weight", "y"});
  return std::ranges::count(names, name) > 0 ||
         (c.name() == "linspace" && (name == "start" || name == "end"));
}

inline exprs read_part(call& c, const converter& real, complex_part part) {
  return read_as_real(c, real, [&](std::string_view name, const datum& entry) {
    return holds_elements(c, name) ? part_of(entry, part) : entry;
  });
}

/// If `x` is only a rearrangement of one of the `parts`, the same of that part's pairs.
inline std::optional<expr> moved_pairs(expr x, const std::map<node_id, expr>& parts) {
  exprs steps;
  for (; !parts.contains(x.id()); x = first_operand(x)) {
    if (!only_moves(x))
      return std::nullopt;
    steps.push_back(x);
  }
  for (x = parts.at(x.id()); !steps.empty(); steps.pop_back())
    x = move_like(steps.back(), x);
  return x;
}

/// For an operator that moves or adds elements, and so treats both parts alike. A view is applied
/// to the pairs, whose memory it shares. A real result is of the real part, as in a cast.
inline exprs on_each_part(call& c, const converter& real) {
  if (c.text("reduce", "add") != "add")
    fail("complex elements can be added, but not combined in another way");
  if (c.results().size() == 1 && c.result().element == dtype::boolean)
    return read_part(c, real, complex_part::modulus);
  std::map<node_id, expr> parts;
  exprs made = read_as_real(c, real, [&](std::string_view name, const datum& entry) {
    datum part = holds_elements(c, name) ? part_of(entry, complex_part::real) : entry;
    if (auto* x = std::get_if<operand>(&part); x != nullptr && is_complex(entry)) {
      x->value = x->value.apply(reshape_op{x->value.shape()}); // Two tensors may have one part.
      parts.emplace(x->value.id(), std::get<operand>(entry).value);
    }
    return part;
  });
  exprs imaginary;
  for (std::size_t i = 0; i < made.size(); ++i) {
    if (!c.gives_complex(i))
      continue;
    const std::optional<expr> moved = moved_pairs(made[i], parts);
    if (!moved && imaginary.empty())
      imaginary = read_part(c, real, complex_part::imaginary);
    made[i] = moved ? *moved : join_pairs({made[i], imaginary.at(i)});
  }
  return made;
}

inline exprs conjugated_view(call& c, const converter& real) {
  return {conjugate_pairs(on_each_part(c, real).at(0))};
}

/// For an operator that makes real numbers in any dtype, as `ones` does.
inline exprs real_valued(call& c, const converter& real) {
  const expr made = read_part(c, real, complex_part::real).at(0);
  return {c.gives_complex() ? join_pairs({made}) : made};
}

/// For norms and truth values.
inline exprs on_moduli(call& c, const converter& real) {
  const expr made = read_part(c, real, complex_part::modulus).at(0);
  return {c.gives_complex() ? join_pairs({made}) : made};
}

inline exprs true_of_either_part(call& c, const converter& real) {
  const expr first = read_part(c, real, complex_part::real).at(0);
  return {first | read_part(c, real, complex_part::imaginary).at(0)};
}

inline exprs true_of_both_parts(call& c, const converter& real) {
  const expr first = read_part(c, real, complex_part::real).at(0);
  return {first & read_part(c, real, complex_part::imaginary).at(0)};
}

/// For an operator that is linear in each of its tensors, but for one that it adds. There is a term
/// for each choice of their parts, and the first two take in the parts of what is added.
inline exprs multiplied_out(call& c, const converter& real) {
  constexpr int most_factors = 6;
  const bool adds_self = c.name().starts_with("add") || c.name() == "baddbmm";
  const std::string_view addend = adds_self ? "self" : "bias";
  const auto is_factor = [&](std::string_view name, const datum& entry) {
    return name != addend && name != "out" && is_complex(entry) &&
           !std::get<operand>(entry).is_number;
  };
  int factors = 0;
  for (const argument& passed : c.arguments())
    for (const datum& entry : passed.items)
      factors += is_factor(passed.name, entry) ? 1 : 0;
  if (factors == 0 || factors > most_factors)
    fail("a product must have from 1 to ", most_factors, " complex factors, but has ", factors);

  std::array<expr, 2> sums;
  for (unsigned choice = 0; choice < 1U << factors; ++choice) {
    unsigned rest = choice;
    const exprs term = read_as_real(c, real, [&](std::string_view name, const datum& entry) {
      if (name == addend)
        return part_of(entry, choice < 2 ? complex_part(choice) : complex_part::zero);
      return is_factor(name, entry)
                 ? part_of(entry, complex_part(std::exchange(rest, rest / 2) % 2))
                 : entry;
    });
    const int power_of_i = std::popcount(choice);
    expr& sum = sums.at(power_of_i % 2);
    sum = !sum.is_present() ? term.at(0) : power_of_i % 4 < 2 ? sum + term.at(0) : sum - term.at(0);
  }
  return {join_pairs({sums[0], sums[1]})};
}

}
