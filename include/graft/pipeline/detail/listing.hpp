// The lines of a function, numbered so that a node keeps its number from one pass to the next.
#pragma once
#include <graft/ir/print.hpp>

namespace graft::inline v0::detail {

class listing {
public:
  /// Takes in the function as it now is, and returns the lines that went (-) and came (+).
  template <class Domain> std::string update(const graph<Domain>& g) {
    text_writer out;
    node_printer<Domain> printer(g, out, {.blobs = false});
    std::vector<line> next;
    earlier_lines earlier(lines_);
    for (const node_id n : g.schedule()) {
      line& now = next.emplace_back(line{.kind = kind_of(g, n)});
      printer.name(n, 0);
      printer.print(n);
      now.wiring = hash_combine(now.kind, hash_text(out.take()));
      now.was = earlier.claim(now);
      now.number = now.was != unclaimed ? lines_[now.was].number
                                        : std::exchange(numbers_, numbers_ + g.result_count(n));
      printer.name(n, now.number);
      printer.print(n);
      now.text = out.take();
    }
    const std::vector<line> old = std::exchange(lines_, std::move(next));
    return difference(old, lines_);
  }

private:
  static constexpr std::size_t unclaimed = ~std::size_t{0};

  struct line {
    /// A hash of the operation, its result types and its origin.
    std::uint64_t kind = 0;
    /// Of its operands too.
    std::uint64_t wiring = 0;
    std::size_t number = 0;
    /// Its position in the listing before.
    std::size_t was = unclaimed;
    std::string text = {};
  };

  /// Nodes have no identity across passes, so a line is taken for the first old one like it.
  class earlier_lines {
  public:
    explicit earlier_lines(const std::vector<line>& lines) : claimed_(lines.size()) {
      for (std::size_t i = 0; i < lines.size(); ++i) {
        waiting_.emplace(lines[i].wiring, i);
        waiting_.emplace(lines[i].kind, i);
      }
    }

    std::size_t claim(const line& now) {
      for (const std::uint64_t key : {now.wiring, now.kind})
        for (auto entry = waiting_.lower_bound(key);
             entry != waiting_.end() && entry->first == key;) {
          const std::size_t position = entry->second;
          entry = waiting_.erase(entry);
          if (!claimed_[position]) {
            claimed_[position] = true;
            return position;
          }
        }
      return unclaimed;
    }

  private:
    std::multimap<std::uint64_t, std::size_t> waiting_;
    std::vector<bool> claimed_;
  };

  template <class Domain> static std::uint64_t kind_of(const graph<Domain>& g, node_id n) {
    std::uint64_t hash = hash_combine(g.op(n).id(), g.op(n).fields().hash());
    for (const value v : g.results(n))
      hash = hash_combine(hash, attribute_traits<typename Domain::type>::hash(g.type_of(v)));
    return hash_combine(hash, hash_text(to_string(g.origin_of(n))));
  }

  static std::string difference(const std::vector<line>& old, const std::vector<line>& now) {
    std::vector<bool> stays(old.size());
    for (const line& entry : now)
      if (entry.was != unclaimed)
        stays[entry.was] = old[entry.was].text == entry.text;
    std::string text;
    std::string added;
    std::size_t shown = 0;
    const auto show_up_to = [&](std::size_t end) {
      for (; shown < end; ++shown)
        if (!stays[shown])
          text += "- " + old[shown].text + "\n";
      text += std::exchange(added, {});
    };
    for (const line& entry : now)
      if (entry.was != unclaimed && stays[entry.was])
        show_up_to(entry.was);
      else
        added += "+ " + entry.text + "\n";
    show_up_to(old.size());
    return text;
  }

  std::vector<line> lines_;
  std::size_t numbers_ = 0;
};

}
