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
#include <graft/rewrite/detail/surroundings.hpp>

namespace graft::inline v0::detail {

template <class Domain> class example_builder {
public:
  using type = typename Domain::type;

  /// The graph is just the pattern, unless there are `words` to surround it with.
  example_builder(sampler& chance, data_source<Domain>& source, std::span<const type> types,
                  std::span<const operation<Domain>> operations, const vocabulary<Domain>* words)
      : chance_(chance), source_(source), types_(types), operations_(operations),
        type_(&chance.pick(types)), keeps_type_(words != nullptr && chance.one_in(2)) {
    if (words != nullptr)
      around_.emplace(graph_, chance, source, types, *words);
  }

  example_builder(const example_builder&) = delete;
  example_builder& operator=(const example_builder&) = delete;
  ~example_builder() = default;

  /// Fails if the operators and types that it drew do not fit together.
  template <class Pattern> graph<Domain> build(Pattern) && {
    roots_.push_back(grow(Pattern{}));
    return finish();
  }

private:
  static constexpr int attempts = 40;
  /// By how much edge values may multiply the size of the data, should they be sizes.
  static constexpr double most_growth = 4096;

  graph<Domain> finish() {
    if (around_)
      around_->finish(roots_, matched_);
    else
      for (const value root : roots_)
        for (const value v : graph_.results(root))
          graph_.output("", v);
    graph_.compact();
    return std::move(graph_);
  }

  /// Now and then a value serves twice, since rules go wrong when captures coincide.
  value grow(any_pattern) {
    if (around_)
      return around_->operand(next_type());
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
    chance_.seen.push_back(static_cast<std::uint64_t>(N));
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
    return add<Name>(operands(P{}...), std::is_empty_v<Op> ? 1 : attempts,
                     [&]() -> operation<Domain> {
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
    return add<Name>(operands(P{}...), attempts, [&] { return pick_example(choices, "any_op"); });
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
    if constexpr (makes_constants<Domain>)
      if (choices.empty() || chance_.one_in(2)) {
        const type& chosen = next_type();
        return Domain::constant(graph_, chosen, source_.constant(chosen, chance_));
      }
    return graph_.add(pick_example(choices, "a constant"));
  }

  template <class P> void grow_into(values& run) { append_values(run, grow(P{})); }

  template <class... P> values operands(P...) {
    return operands({&example_builder::grow_into<P>...});
  }

  /// The order of growth is that of the operands' effects, so it varies.
  values operands(std::initializer_list<void (example_builder::*)(values&)> growers) {
    const bool is_reversed = around_ && chance_.one_in(3);
    values all;
    for (std::size_t i = 0; i < growers.size(); ++i) {
      values run;
      (this->*growers.begin()[is_reversed ? growers.size() - 1 - i : i])(run);
      all.insert(is_reversed ? all.begin() : all.end(), run.begin(), run.end());
    }
    return all;
  }

  template <class Name>
  value add(const values& used, int tries, const std::function<operation<Domain>()>& draw) {
    if constexpr (std::is_void_v<Name>) {
      return add(used, tries, draw);
    } else {
      if (const auto earlier = named_.find(Name::id); earlier != named_.end())
        return add(used, 1, [&] { return graph_.op(earlier->second[0]); });
      return once(Name::id, [&] { return add(used, tries, draw); });
    }
  }

  /// Draws operations until one takes these operands.
  value add(const values& used, int tries, const std::function<operation<Domain>()>& draw) {
    value made;
    bool has_interposed = false;
    const auto try_one = [&] {
      chance_.bulk = 1;
      const operation<Domain> op = draw();
      if (chance_.bulk > 1)
        limit_growth(op, used);
      if (around_ && !op.signature().pure && !std::exchange(has_interposed, true))
        around_->interpose(used);
      made = graph_.add(op, used);
    };
    const std::size_t numbers = chance_.seen.size();
    for (int attempt = 1; attempt < tries && failure_of(try_one); ++attempt)
      chance_.seen.resize(numbers);
    if (!made)
      try_one();
    return matched_.emplace_back(made);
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
  const type& next_type() {
    return *(type_ = !keeps_type_ && chance_.one_in(3) ? &chance_.pick(types_) : type_);
  }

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
  data_source<Domain>& source_;
  std::span<const type> types_;
  std::span<const operation<Domain>> operations_;
  const type* type_;
  bool keeps_type_;
  double growth_ = 1;
  graph<Domain> graph_;
  std::map<std::uint64_t, values> named_;
  values roots_;
  /// The pattern's operators.
  values matched_;
  std::optional<surroundings<Domain>> around_;
};

}
