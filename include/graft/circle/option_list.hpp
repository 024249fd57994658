// The settings of a Circle operator, under the names that the schema gives them.
#pragma once
#include <graft/circle/format/schema.hpp>
#include <graft/ir/attribute.hpp>

namespace graft::inline v0 {

template <> struct attribute_traits<circle::builtin> {
  static std::uint64_t hash(circle::builtin code) { return static_cast<std::uint64_t>(code); }
  static bool equal(circle::builtin a, circle::builtin b) { return a == b; }
  static void print(text_writer& out, circle::builtin code) { out << code; }
  static circle::builtin parse(text_reader& in) {
    for (const auto& facts : circle::detail::builtins)
      if (in.accept(facts.name))
        return facts.code;
    in.fail_expecting("the name of a Circle operator");
  }
};

namespace circle {

/// Written as `{stride_h=2, stride_w=2}`. A setting that is not listed is 0.
class option_list {
public:
  struct setting {
    std::string name;
    double number;

    template <class Number>
    setting(std::string field, Number given)
        : name(std::move(field)), number(static_cast<double>(given)) {}
  };

  option_list() = default;
  option_list(std::initializer_list<setting> settings) {
    for (const setting& entry : settings)
      set(entry);
  }

  void set(const setting& entry) {
    if (entry.number == 0)
      numbers_.erase(entry.name);
    else
      numbers_[entry.name] = entry.number;
  }

  double real(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? 0 : found->second;
  }
  std::int64_t whole(std::string_view name) const { return static_cast<std::int64_t>(real(name)); }
  bool flag(std::string_view name) const { return real(name) != 0; }

  auto begin() const { return numbers_.begin(); }
  auto end() const { return numbers_.end(); }

  friend bool operator==(const option_list&, const option_list&) = default;

  std::uint64_t hash() const {
    std::uint64_t all = 0;
    for (const auto& [name, number] : numbers_)
      all = hash_combine(all ^ hash_text(name), attribute_traits<double>::hash(number));
    return all;
  }

  void print(text_writer& out) const {
    const char* separator = "";
    out << '{';
    for (const auto& [name, number] : numbers_)
      out << std::exchange(separator, ", ") << name << '=' << number;
    out << '}';
  }

  static option_list parse(text_reader& in) {
    option_list parsed;
    in.expect("{");
    in.each_until("}", [&] {
      const std::string name(in.word());
      in.expect("=");
      parsed.set({name, in.number<double>()});
    });
    return parsed;
  }

private:
  std::map<std::string, double, std::less<>> numbers_;
};

} // namespace circle

}
