// Builds a seeded graph in the shape of a pattern. Guards are left for the match to test.
#pragma once
#include <graft/match/after.hpp>
#include <graft/match/any.hpp>
#include <graft/match/any_op.hpp>
#include <graft/match/as.hpp>
#include <graft/match/constant.hpp>
#include <graft/match/every_user.hpp>
#include <graft/match/literal.hpp>
#include <graft/match/many.hpp>
#include <graft/match/maybe.hpp>
#include <graft/match/one_of.hpp>
#include <graft/match/only_use.hpp>
#include <graft/match/op.hpp>
#include <graft/match/result.hpp>
#include <graft/match/together.hpp>
#include <graft/match/typed.hpp>
#include <graft/match/where.hpp>
#include <graft/rewrite/detail/sampler.hpp>

namespace graft::inline v0::detail {

template <class Domain> class example_builder {
public:
  using type = typename Domain::type;

  example_builder(sampler& chance, std::span<const type> types,
                  std::span<const operation<Domain>> operations)
      : chance_(chance), types_(types), operations_(operations), type_(&chance.pick(types)) {}

  /// Fails if the operators and types that it drew do not fit together.
  template <class Pattern> graph<Domain> build(Pattern) && {
    roots_.push_back(grow(Pattern{}));
    for (const value root : roots_)
      for (const value v : graph_.results(root))
        graph_.output("", v);
    return std::move(graph_);
  }

private:
  static constexpr int attempts = 40;
  /// By how much edge values may multiply the size of the data, should they be sizes.
  static constexpr double most_growth = 4096;

  /// Now and then a value serves twice, since rules go wrong when captures coincide.
  value grow(any_pattern) {
    if (const values inputs = graph_.inputs(); !inputs.empty() && chance_.one_in(8))
      return chance_.pick(inputs);
    return graph_.input(message("in", graph_.inputs().size()), next_type());
  }

  template <fixed_string Name> value grow(capture<Name> name) {
    return once(name.id, [&] { return grow(any); });
  }

  template <class Name, class P> value grow(as_pattern<Name, P>) {
    return once(Name::id, [&] { return grow(P{}); });
  }

  value grow(absent_pattern) { return none; }
  template <class P> value grow(maybe_pattern<P>) { return chance_.one_in(2) ? none : grow(P{}); }
  template <class P> value grow(only_use_pattern<P>) { return grow(P{}); }
  template <class P, class Guard> value grow(where_pattern<P, Guard>) { return grow(P{}); }
  template <std::uint32_t N, class P> value grow(result_pattern<N, P>) {
    return {grow(P{}).node, N};
  }

  template <class... P> value grow(one_of_pattern<P...>) {
    value made;
    std::size_t to_skip = chance_.below(sizeof...(P));
    ((to_skip-- == 0 ? made = grow(P{}) : made), ...);
    return made;
  }

  template <class P> value grow(constant_pattern<P>) {
    if constexpr (is_capture<P>)
      return once(P::id, [&] { return grow(constant(any)); });
    else if constexpr (std::is_same_v<P, any_pattern>)
      return grow_constant();
    else
      return grow(P{});
  }

  template <std::int64_t N> value grow(literal_pattern<N>) {
    return add_number(graph_, next_type(), N);
  }

  template <class P> value grow(power_of_two_pattern<P>) {
    const auto make = [&] {
      const std::size_t exponent = chance_.below(chance_.wants_edge() ? 63 : 4);
      return add_number(graph_, next_type(), std::int64_t{1} << exponent);
    };
    if constexpr (is_capture<P>)
      return once(P::id, make);
    else
      return make();
  }

  /// The type is likely to stay while the pattern grows.
  template <auto Type, class P> value grow(typed_pattern<Type, P>) {
    for (const type& listed : types_)
      if (attribute_traits<type>::equal(listed, type{Type}))
        type_ = &listed;
    return grow(P{});
  }

  template <class P, class Write> value grow(after_pattern<P, Write>) {
    grow(Write{});
    return grow(P{});
  }

  template <class First, class... Others> value grow(together_pattern<First, Others...>) {
    const value first = grow(First{});
    (roots_.push_back(grow(Others{})), ...);
    return first;
  }

  template <class Used, class P> value grow(every_user_pattern<Used, P>) {
    const value first = grow(P{});
    for (std::size_t more = 1 + chance_.below(3); more > 0; --more) {
      std::erase_if(named_, [](const auto& entry) { return entry.first != Used::id; });
      roots_.push_back(grow(P{}));
    }
    return first;
  }

  template <class Attribute, class P> value grow(with_pattern<Attribute, P>) {
    return grow(P{}, with_pattern<Attribute, P>::set_attribute);
  }

  template <class Attribute, class P, class Op>
  value grow(with_pattern<Attribute, P>, void (*set_attributes)(Op&)) {
    return grow(P{}, set_attributes);
  }

  template <class Op, class Name, class... P>
  value grow(op_pattern<Op, Name, P...>, std::type_identity_t<void (*)(Op&)> set = nullptr) {
    const auto choices = examples([](const operation<Domain>& op) { return op.id() == op_id<Op>; });
    const auto draw = [&]() -> operation<Domain> {
      if (Op op{}; (choices.empty() || chance_.one_in(2)) && chance_.fill(op))
        return op;
      return pick_example(choices, Op::signature.name);
    };
    return add<Name>(operands(P{}...), [&]() -> operation<Domain> {
      if (set == nullptr)
        return draw();
      Op op = *draw().template get_if<Op>();
      set(op);
      return op;
    });
  }

  template <class Trait, class Name, class... P> value grow(any_op_pattern<Trait, Name, P...>) {
    const auto choices = examples([]([[maybe_unused]] const operation<Domain>& op) {
      if constexpr (std::is_void_v<Trait>)
        return true;
      else
        return op.has(Trait::id);
    });
    return add<Name>(operands(P{}...), [&] { return pick_example(choices, "any_op"); });
  }

  template <class Name, class... Each> values grow(many_pattern<Name, Each...>) {
    if (!named_.contains(Name::id)) {
      values run(chance_.small());
      for (value& v : run)
        v = grow(typename type_at<0, list<Each..., any_pattern>>::type{});
      named_[Name::id] = run;
    }
    return named_[Name::id];
  }

  value grow_constant() {
    const auto choices =
        examples([](const operation<Domain>& op) { return op.has(constant_like::id); });
    if constexpr (requires { Domain::constant(graph_, *type_, data_of<Domain>{}); })
      if (choices.empty() || chance_.one_in(2)) {
        const type& chosen = next_type();
        return Domain::constant(graph_, chosen, literal(chosen));
      }
    return graph_.add(pick_example(choices, "a constant"));
  }

  /// Data of a class has edge values if `edge_like(data, random)` is found beside that class.
  data_of<Domain> literal(const type& wanted) {
    using data = data_of<Domain>;
    data drawn = Domain::sample(wanted, chance_.random);
    if constexpr (requires { edge_like(drawn, chance_.random); }) {
      if (chance_.wants_edge())
        return edge_like(drawn, chance_.random);
    } else if constexpr (std::is_arithmetic_v<data> && !std::is_same_v<data, bool>) {
      if (chance_.wants_edge())
        return edge_among_samples(wanted, drawn);
    }
    return drawn;
  }

  /// Only the samples show what numbers a type can hold, so the edge lies within their range.
  template <class Number> Number edge_among_samples(const type& wanted, Number drawn) {
    Number least = std::min(drawn, Number{0});
    Number greatest = drawn;
    for (int i = 0; i < attempts; ++i) {
      const Number next = Domain::sample(wanted, chance_.random);
      least = std::min(least, next);
      greatest = std::max(greatest, next);
    }
    for (int i = 0; i < attempts; ++i)
      if (const Number edge = chance_.one_in(4) ? static_cast<Number>(chance_.below(3))
                                                : chance_.template edge<Number>();
          least <= edge && edge <= greatest)
        return edge;
    return drawn;
  }

  template <class... P> values operands(P...) {
    values all;
    (append_values(all, grow(P{})), ...);
    return all;
  }

  /// Draws operations until one takes these operands.
  template <class Name, class Draw> value add(const values& used, Draw draw) {
    if constexpr (!std::is_void_v<Name>) {
      if (const auto earlier = named_.find(Name::id); earlier != named_.end())
        return graph_.add_like(earlier->second[0], used);
      return once(Name::id, [&] { return add<void>(used, draw); });
    } else {
      value made;
      const auto try_one = [&] {
        chance_.bulk = 1;
        const operation<Domain> op = draw();
        if (chance_.bulk > 1)
          limit_growth(op, used);
        made = graph_.add(op, used);
      };
      for (int attempt = 1; const std::optional<std::string> cause = failure_of(try_one); ++attempt)
        if (attempt == attempts)
          fail(*cause);
      return made;
    }
  }

  /// An edge value that leads to a new type may be a size, of more data than a run could hold.
  void limit_growth(const operation<Domain>& op, const values& used) {
    graph<Domain> trial = graph_;
    const auto is_familiar = [&](value result) {
      const type& made = trial.type_of(result);
      const auto is_made = [&](const type& t) { return attribute_traits<type>::equal(t, made); };
      return std::ranges::any_of(types_, is_made) ||
             std::ranges::any_of(used, [&](value v) { return v && is_made(trial.type_of(v)); });
    };
    if (std::ranges::all_of(trial.results(trial.add(op, used)), is_familiar))
      return;
    if (growth_ * chance_.bulk > most_growth)
      fail("the attributes that were drawn may make too much data");
    growth_ *= chance_.bulk;
  }

  template <class Make> value once(std::uint64_t name, Make make) {
    if (!named_.contains(name)) {
      const value made = make();
      named_[name] = {made};
    }
    return named_[name][0];
  }

  /// Most operators want their operands alike, so the type seldom changes.
  const type& next_type() { return *(type_ = chance_.one_in(3) ? &chance_.pick(types_) : type_); }

  template <class Test> std::vector<operation<Domain>> examples(Test suits) const {
    std::vector<operation<Domain>> found;
    std::copy_if(operations_.begin(), operations_.end(), std::back_inserter(found), suits);
    return found;
  }

  operation<Domain> pick_example(const std::vector<operation<Domain>>& choices,
                                 std::string_view of) {
    if (choices.empty())
      fail("the check's operations hold no example of ", of);
    return chance_.pick(choices);
  }

  sampler& chance_;
  std::span<const type> types_;
  std::span<const operation<Domain>> operations_;
  const type* type_;
  double growth_ = 1;
  graph<Domain> graph_;
  std::map<std::uint64_t, values> named_;
  values roots_;
};

}
