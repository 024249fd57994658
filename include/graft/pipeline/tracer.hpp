// What each pass changed, as a diff of the text form.
#pragma once
#include <graft/pipeline/detail/listing.hpp>
#include <graft/rewrite/observer.hpp>

namespace graft::inline v0 {

/// An observer that shows, for each pass, which rules fired and a diff of the text form. Put its
/// address in `context::observers`. A value keeps its number through the whole trace. A pass that
/// changes nothing is left out.
template <class Domain> class tracer : public observer<Domain> {
public:
  /// `out` gets the text of each pass as soon as that is done.
  explicit tracer(std::function<void(std::string_view)> out) : out_(std::move(out)) {}

  void before_pass(pass_names, const graph_module<Domain>& m) override {
    differences(m); // The caller may have changed the module since the last pass.
    fired_.clear();
  }

  void before_rewrite(const rewrite_event<Domain>& event) override {
    ++fired_[event.pass][event.rule];
  }

  void after_pass(pass_names names, const graph_module<Domain>& m, bool changed) override {
    if (!changed)
      return;
    std::string text;
    for (const auto& [pass, rules] : fired_) {
      const char* separator = ": ";
      text += message("== ", pass.empty() ? detail::join_names(names) : std::string(pass));
      for (const auto& [rule, count] : rules)
        text +=
            message(std::exchange(separator, ", "), rule, count > 1 ? message(" x", count) : "");
      text += '\n';
    }
    out_((text.empty() ? message("== ", detail::join_names(names), "\n") : text) + differences(m));
  }

private:
  std::string differences(const graph_module<Domain>& m) {
    std::string text;
    for (auto entry = listings_.begin(); entry != listings_.end();)
      if (m.functions.contains(entry->first))
        ++entry;
      else {
        text += message("- function ", detail::quote_unless_word(entry->first), "\n");
        entry = listings_.erase(entry);
      }
    for (const auto& [name, g] : m.functions)
      if (const std::string lines = listings_[name].update(g); !lines.empty())
        text +=
            (m.functions.size() > 1 ? "@" + detail::quote_unless_word(name) + "\n" : "") + lines;
    return text;
  }

  std::function<void(std::string_view)> out_;
  std::map<std::string, detail::listing> listings_;
  std::map<std::string_view, std::map<std::string_view, std::size_t>> fired_;
};

}
