// Python's pickle format, as data only: a call is recorded, and nothing is ever run.
#pragma once
#include <graft/pt2/container/byte_reader.hpp>
#include <graft/support/limits.hpp>

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

namespace graft::inline v0::pt2::detail {

struct pickled {
  enum class kind : std::uint8_t {
    other,      ///< None, a float or bytes: nothing that we look into.
    integer,    ///< In `number`; booleans too.
    string,     ///< In `text`.
    global,     ///< The name `text` in `scope`.
    sequence,   ///< A tuple or list of `items`.
    dictionary, ///< `items` holds keys and values in turn.
    call,       ///< Of `callee` on `arguments`; `items` and `state` are what was put in afterwards.
    persistent, ///< A reference, described by `arguments`, to something outside the pickle.
  };
  kind is = kind::other;
  std::int64_t number = 0;
  std::string_view text{}, scope{};
  const pickled *callee = nullptr, *arguments = nullptr, *state = nullptr;
  std::vector<const pickled*> items{};
};

/// The objects of one pickle, which refer into its bytes. They may be shared and form cycles.
class pickle {
public:
  explicit pickle(std::string_view bytes) : input_(bytes, "a pickle") {
    if (bytes.size() > limits::document_size)
      fail("a pickle is larger than the limit of ", limits::document_size, " bytes");
    for (std::size_t steps = 0; root_ == nullptr; ++steps) {
      if (std::max(objects_.size(), memo_.size()) > limits::pickle_objects ||
          steps > 4 * limits::pickle_objects)
        fail("a pickle holds more than the limit of ", limits::pickle_objects, " objects");
      step(static_cast<opcode>(input_.number(1)));
    }
  }
  pickle(const pickle&) = delete;
  pickle& operator=(const pickle&) = delete;

  const pickled& root() const { return *root_; }

private:
  using kind = pickled::kind;

  // clang-format off
  enum class opcode : std::uint8_t {
    mark = '(', stop = '.', pop = '0', none = 'N', float64 = 'G', int4 = 'J', int1 = 'K',
    int2 = 'M', text4 = 'X', bytes4 = 'B', bytes1 = 'C', global = 'c', reduce = 'R', build = 'b',
    persistent_id = 'Q', tuple0 = ')', tuple = 't', list = ']', append = 'a', appends = 'e',
    dictionary = '}', set_item = 's', set_items = 'u', get1 = 'h', get4 = 'j', put1 = 'q',
    put4 = 'r', protocol = 0x80, new_object = 0x81, tuple1 = 0x85, tuple2 = 0x86, tuple3 = 0x87,
    new_true = 0x88, new_false = 0x89, long1 = 0x8a, text1 = 0x8c, text8 = 0x8d, bytes8 = 0x8e,
    set = 0x8f, add_items = 0x90, frozen_set = 0x91, stack_global = 0x93, memoize = 0x94,
    frame = 0x95,
  };

  void step(opcode code) {
    switch (code) {
    case opcode::protocol:      input_.take(1); return;
    case opcode::frame:         input_.take(8); return;
    case opcode::stop:          root_ = pop(); return;
    case opcode::pop:           pop(); return;
    case opcode::mark:          return marks_.push_back(stack_.size());
    case opcode::none:          return push({});
    case opcode::float64:       return skip(8);
    case opcode::bytes1:        return skip(input_.number(1));
    case opcode::bytes4:        return skip(input_.number(4));
    case opcode::bytes8:        return skip(input_.number(8));
    case opcode::new_false:     return push_integer(0);
    case opcode::new_true:      return push_integer(1);
    case opcode::int1:          return push_integer(input_.number(1));
    case opcode::int2:          return push_integer(input_.number(2));
    case opcode::int4:          return push_signed(4);
    case opcode::long1:         return push_signed(input_.number(1));
    case opcode::text1:         return push_text(1);
    case opcode::text4:         return push_text(4);
    case opcode::text8:         return push_text(8);
    case opcode::global:        return push_global(input_.line());
    case opcode::stack_global:  return push_global_from_stack();
    case opcode::list:
    case opcode::set:
    case opcode::tuple0:        return push_sequence(0);
    case opcode::tuple1:        return push_sequence(1);
    case opcode::tuple2:        return push_sequence(2);
    case opcode::tuple3:        return push_sequence(3);
    case opcode::frozen_set:
    case opcode::tuple:         return push_sequence(since_mark());
    case opcode::dictionary:    return push({.is = kind::dictionary});
    case opcode::append:        return fill(1);
    case opcode::set_item:      return fill(2);
    case opcode::appends:
    case opcode::add_items:
    case opcode::set_items:     return fill(since_mark());
    case opcode::reduce:
    case opcode::new_object:    return push_call();
    case opcode::build:         return set_state(pop());
    case opcode::persistent_id: return push({.is = kind::persistent, .arguments = pop()});
    case opcode::memoize:       return remember(memo_.size());
    case opcode::put1:          return remember(input_.number(1));
    case opcode::put4:          return remember(input_.number(4));
    case opcode::get1:          return recall(input_.number(1));
    case opcode::get4:          return recall(input_.number(4));
    }
    fail("a pickle holds the opcode ", static_cast<int>(code), ", which is not plain data");
  }
  // clang-format on

  static void expect(bool sound) {
    if (!sound)
      fail("a pickle is damaged");
  }

  void push(pickled object) { stack_.push_back(&objects_.emplace_back(std::move(object))); }
  pickled* top() const {
    expect(!stack_.empty());
    return stack_.back();
  }
  pickled* pop() {
    pickled* object = top();
    stack_.pop_back();
    return object;
  }
  std::vector<const pickled*> pop(std::size_t count) {
    expect(count <= stack_.size());
    std::vector<const pickled*> items(stack_.end() - static_cast<std::ptrdiff_t>(count),
                                      stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }
  std::size_t since_mark() {
    expect(!marks_.empty() && marks_.back() <= stack_.size());
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return count;
  }

  void skip(std::uint64_t length) {
    input_.take(length);
    push({});
  }
  void push_integer(std::uint64_t bits) {
    push({.is = kind::integer, .number = static_cast<std::int64_t>(bits)});
  }
  void push_signed(std::size_t width) {
    if (width > 8)
      return skip(width);
    const std::uint64_t sign = width == 0 ? 0 : std::uint64_t{1} << (8 * width - 1);
    push_integer((input_.number(width) ^ sign) - sign);
  }
  void push_text(std::size_t width) {
    push({.is = kind::string, .text = input_.take(input_.number(width))});
  }
  void push_global(std::string_view scope) {
    push({.is = kind::global, .text = input_.line(), .scope = scope});
  }
  void push_global_from_stack() {
    const auto names = pop(2);
    push({.is = kind::global, .text = names[1]->text, .scope = names[0]->text});
  }
  void push_sequence(std::size_t count) { push({.is = kind::sequence, .items = pop(count)}); }
  void push_call() {
    const auto parts = pop(2);
    push({.is = kind::call, .callee = parts[0], .arguments = parts[1]});
  }
  void fill(std::size_t count) {
    const auto items = pop(count);
    top()->items.insert(top()->items.end(), items.begin(), items.end());
  }
  void set_state(const pickled* state) { top()->state = state; }
  void remember(std::uint64_t slot) { memo_[slot] = top(); }
  void recall(std::uint64_t slot) {
    expect(memo_.contains(slot));
    stack_.push_back(memo_[slot]);
  }

  byte_reader input_;
  std::deque<pickled> objects_;
  std::vector<pickled*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint64_t, pickled*> memo_;
  const pickled* root_ = nullptr;
};

}
