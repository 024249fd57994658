// What a pattern meets in a real program: expressions below it, users above it, and effects
// between.
#pragma once
#include <graft/rewrite/detail/data_source.hpp>
#include <graft/rewrite/detail/trial_run.hpp>
#include <graft/rewrite/detail/vocabulary.hpp>

namespace graft::inline v0::detail {

template <class Domain>
concept makes_constants = requires(graph<Domain>& g, const typename Domain::type& type,
                                   data_of<Domain> data) { Domain::constant(g, type, data); };

template <class Domain> class surroundings {
public:
  using type = typename Domain::type;

  surroundings(graph<Domain>& g, sampler& chance, data_source<Domain>& source,
               std::span<const type> types, const vocabulary<Domain>& words)
      : graph_(g), chance_(chance), source_(source), types_(types), words_(words) {}

  /// For a capture.
  value operand(const type& wanted) { return expression(words_.position_of(wanted), 2); }

  /// Perhaps adds reads and writes, before an operator with effects on these operands.
  void interpose(const values& used) {
    while (chance_.one_in(2)) {
      if (words_.lacks_writes()) {
        graph_.add(unknown_write_op{std::string(words_.repeated_effect)});
        return;
      }
      const usage* effect = pick([](const usage& u) { return !u.op.signature().pure; });
      if (effect == nullptr)
        return;
      values operands;
      for (const std::size_t position : effect->operands) {
        const value same = used.empty() ? none : chance_.pick(used);
        operands.push_back(same && position_of(same) == position && !chance_.one_in(3)
                               ? same
                               : expression(position, 0));
      }
      output(graph_.add(effect->op, operands));
    }
  }

  /// Makes the roots reach the outputs, directly or through users. Some other nodes do too.
  void finish(const values& roots, const values& inner) {
    for (const value root : roots)
      for (const value v : graph_.results(root))
        for (std::size_t uses = chance_.one_in(4) ? 2 : 1; uses > 0; --uses)
          use(v, chance_.below(4));
    for (const value v : inner)
      if (graph_.result_count(v) > 0 && std::ranges::count(roots, v) == 0 && chance_.one_in(6))
        use(v, chance_.below(2));
    if (graph_.topology().last_effect != no_node)
      interpose(graph_.operands(graph_.topology().last_effect));
  }

private:
  using usage = typename vocabulary<Domain>::usage;

  std::size_t position_of(value v) const { return words_.position_of(graph_.type_of(v)); }

  /// Each operator that has a suitable usage is as likely as any other, but half the time the last
  /// comes again, since facts combine most among operators alike. Null if none suits.
  const usage* pick(const std::function<bool(const usage&)>& suits) {
    const std::vector<usage>* family = nullptr;
    if (last_ != nullptr && chance_.one_in(2) && std::ranges::any_of(*last_, suits))
      family = last_;
    else
      for (std::size_t count = 0; const auto& entry : words_.usages)
        if (std::ranges::any_of(entry.second, suits) && chance_.one_in(++count))
          family = &entry.second;
    last_ = family;
    const usage* picked = nullptr;
    for (std::size_t i = 0, suitable = 0; family != nullptr && i < family->size(); ++i)
      if (suits((*family)[i]) && chance_.one_in(++suitable))
        picked = &(*family)[i];
    return picked;
  }

  value expression(std::size_t wanted, std::size_t depth) {
    const auto gives_it = [&](const usage& u) {
      return std::ranges::count(u.results, wanted) > 0 && (depth > 0 || u.operands.empty()) &&
             !(makes_constants<Domain> && u.op.template has<constant_like>());
    };
    const usage* top = chance_.one_in(depth > 0 ? 2 : 8) ? pick(gives_it) : nullptr;
    if (top == nullptr)
      return made_.emplace_back(leaf(wanted, depth > 1 ? 3 : 2));
    values operands;
    for (const std::size_t position : top->operands)
      operands.push_back(!operands.empty() && chance_.one_in(2) ? leaf(position, 1)
                                                                : expression(position, depth - 1));
    values results = graph_.results(graph_.add(top->op, operands));
    std::erase_if(results, [&](value v) { return position_of(v) != wanted; });
    return made_.emplace_back(chance_.pick(results));
  }

  /// One in `rarity` is a constant.
  value leaf(std::size_t wanted, [[maybe_unused]] std::size_t rarity) {
    if constexpr (makes_constants<Domain>)
      if (chance_.one_in(rarity))
        return Domain::constant(graph_, types_[wanted], source_.operand(types_[wanted], chance_));
    if (!made_.empty() && chance_.one_in(6))
      if (const value earlier = chance_.pick(made_); position_of(earlier) == wanted)
        return earlier;
    return graph_.input(message("in", graph_.inputs().size()), types_[wanted]);
  }

  /// Puts a chain of up to `length` users between a value and the outputs.
  void use(value v, std::size_t length) {
    const std::size_t held = position_of(v);
    const auto takes_it = [&](const usage& u) { return std::ranges::count(u.operands, held) > 0; };
    const usage* user = length > 0 ? pick(takes_it) : nullptr;
    if (user == nullptr)
      return graph_.output("", v);
    std::size_t slot = chance_.below(user->operands.size());
    while (user->operands[slot] != held)
      slot = (slot + 1) % user->operands.size();
    values operands;
    for (const std::size_t position : user->operands)
      operands.push_back(operands.size() == slot ? v
                         : chance_.one_in(2)     ? leaf(position, 1)
                                                 : expression(position, 0));
    for (const value result : graph_.results(graph_.add(user->op, operands)))
      use(result, length - 1);
  }

  void output(value first) {
    for (const value v : graph_.results(first))
      graph_.output("", v);
  }

  graph<Domain>& graph_;
  sampler& chance_;
  data_source<Domain>& source_;
  std::span<const type> types_;
  const vocabulary<Domain>& words_;
  values made_;
  const std::vector<usage>* last_ = nullptr;
};

}
