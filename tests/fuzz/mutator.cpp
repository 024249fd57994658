// Mutations that know what an input is made of. Random bytes almost never leave a zip file or its
// JSON whole, or spell a number at the edge of its type, so they would not reach what lies behind.
#include "../pt2/made_files.hpp"

#include <graft/pt2/container/zip.hpp>

#include <nlohmann/json.hpp>

#include <random>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using json = nlohmann::json;

class mutator {
public:
  explicit mutator(unsigned seed) : random_(seed) {}

  /// `input` with one change, which may come from `donor`.
  std::string change(const std::string& input, const std::string& donor) {
    static const std::string_view parser = std::getenv("GRAFT_FUZZ");
    if (parser == "archive" && !one_in(10))
      return change_archive(input, donor);
    if (one_in(2) && (parser == "text" || parser == "formula" || parser == "condition"))
      return one_in(2) ? change_number(input) : change_word(input, donor);
    if (parser == "npy" && one_in(4))
      return change_number(input);
    return donor == input ? change_bytes(input) : splice(input, donor);
  }

private:
  /// A JSON value, and the name of the member that it is, or is an element of.
  struct place {
    json* value;
    std::string key;
  };

  std::size_t below(std::size_t count) { return random_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  auto& any_of(auto& items) { return items[below(std::size(items))]; }

  std::int64_t some_number() {
    if (one_in(2))
      return static_cast<std::int64_t>(below(12)) - 3;
    static constexpr std::array bits{7, 8, 15, 16, 20, 24, 30, 31, 32, 40, 59, 60, 62, 63};
    const std::uint64_t edge = (std::uint64_t{1} << any_of(bits)) - below(2);
    return static_cast<std::int64_t>(one_in(4) ? 0 - edge : edge);
  }

  static std::string change_bytes(std::string text) {
    const std::size_t size = text.size();
    text.resize(size + 64);
    text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
    return text;
  }

  std::string splice(const std::string& text, const std::string& donor) {
    return text.substr(0, below(text.size() + 1)) + donor.substr(below(donor.size() + 1));
  }

  /// Where some longest run of `characters` starts in `text`, and its length.
  std::pair<std::size_t, std::size_t> some_run(const std::string& text, const char* characters) {
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    for (std::size_t at = text.find_first_of(characters); at < text.size();) {
      const std::size_t end = std::min(text.find_first_not_of(characters, at), text.size());
      runs.emplace_back(at, end - at);
      at = text.find_first_of(characters, end);
    }
    return runs.empty() ? std::pair<std::size_t, std::size_t>() : any_of(runs);
  }

  std::string change_number(std::string text) {
    const auto [at, length] = some_run(text, "0123456789");
    return text.replace(at, length, std::to_string(some_number()));
  }

  std::string change_word(std::string text, const std::string& donor) {
    const char* letters = "abcdefghijklmnopqrstuvwxyz0123456789_%.";
    const auto [at, length] = some_run(text, letters);
    const auto [from, count] = some_run(donor, letters);
    return text.replace(at, length, donor, from, count);
  }

  static pt2_test::entries entries_of(const std::string& archive) {
    pt2_test::entries all;
    try {
      graft::pt2::detail::zip_file zip(pt2_test::file_of(archive));
      for (const auto& entry : zip.entries())
        all.emplace_back(entry.first, zip.open(entry.first).text());
    } catch (const graft::error&) {
      all.clear();
    }
    return all;
  }

  /// One of the entries, the larger the likelier, and mostly one of JSON.
  std::string& some_entry(pt2_test::entries& all) {
    const bool only_json = !one_in(10);
    std::vector<double> weights;
    for (const auto& [name, text] : all)
      weights.push_back(
          only_json && !name.ends_with(".json") ? 1e-6 : 1.0 + static_cast<double>(text.size()));
    return all[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random_)]
        .second;
  }

  std::string change_archive(const std::string& input, const std::string& donor) {
    pt2_test::entries ours = entries_of(input);
    pt2_test::entries theirs = entries_of(donor);
    if (ours.empty() || theirs.empty())
      return change_bytes(input);
    std::string& text = some_entry(ours);
    json document = json::parse(text, nullptr, false);
    if (document.is_discarded()) {
      text = change_bytes(text);
    } else {
      json other = json::parse(some_entry(theirs), nullptr, false);
      change_document(document, other);
      text = document.dump(-1, ' ', false, json::error_handler_t::replace);
    }
    return pt2_test::zip_of(ours);
  }

  static std::vector<place> places_in(json& root) {
    std::vector<place> all{{&root, ""}};
    for (std::size_t next = 0; next < all.size(); ++next)
      if (const place at = all[next]; at.value->is_structured())
        for (const auto& item : at.value->items())
          all.push_back({&item.value(), at.value->is_array() ? at.key + "[]" : item.key()});
    return all;
  }

  void change_document(json& document, json& donor) {
    std::vector<place> places = places_in(document);
    // The operators' arguments are few among the values, and have the most code behind them.
    std::vector<place> calls = places;
    std::erase_if(calls, [](const place& at) { return at.key != "arg" && at.key != "target"; });
    if (!calls.empty() && one_in(2)) {
      const place call = any_of(calls);
      places = places_in(*call.value);
      places.front() = call;
    }
    const place chosen = any_of(places);
    std::vector<place> kin = places_in(donor);
    if (!one_in(20))
      std::erase_if(kin, [&](const place& at) { return at.key != chosen.key; });
    if (!kin.empty() && one_in(chosen.value->is_number() ? 8 : 2))
      *chosen.value = *any_of(kin).value;
    else
      change_value(*chosen.value);
  }

  void change_value(json& value) {
    if (value.is_boolean()) {
      value = !value.get<bool>();
    } else if (value.is_number_float()) {
      static constexpr std::array edges{0.0, -1.0, 0.5, 1e-300, 1e9, 1e19, -1e300, 1e300};
      value = any_of(edges);
    } else if (value.is_string()) {
      const auto text = value.get<std::string>();
      value = one_in(2) ? change_number(text) : change_bytes(text);
    } else if (!value.is_structured() || value.empty()) {
      value = some_number();
    } else {
      const auto item = std::next(value.begin(), static_cast<std::ptrdiff_t>(below(value.size())));
      if (value.is_array() && one_in(2))
        value.push_back(json(*item));
      else
        value.erase(item);
    }
  }

  std::mt19937 random_;
};

std::string text_of(const std::uint8_t* data, std::size_t size) { return {data, data + size}; }

std::size_t deliver(const std::string& text, std::uint8_t* out, std::size_t most) {
  const std::size_t size = std::min(text.size(), most);
  std::copy_n(text.begin(), size, out);
  return size;
}

} // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  const std::string input = text_of(data, size);
  return deliver(mutator(seed).change(input, input), data, most);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* donor, std::size_t donor_size,
                                                 std::uint8_t* out, std::size_t most,
                                                 unsigned seed) {
  return deliver(mutator(seed).change(text_of(data, size), text_of(donor, donor_size)), out, most);
}
