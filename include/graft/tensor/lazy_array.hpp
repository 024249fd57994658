// The data of a constant: an array at hand, or a recipe for one.
#pragma once
#include <graft/tensor/type.hpp>

namespace graft::inline v0::tensor {

/// The data of a constant: an array, or a recipe that computes one on demand. Immutable, and cheap
/// to copy. A recipe's result is not kept, so a weight takes memory only while somebody holds what
/// `get` returned.
class lazy_array {
public:
  using recipe = std::function<array(std::span<const array>)>;

  lazy_array(array data = {});

  /// `make` is called by each `get`. Arrays of one type from the same `source` are equal.
  static lazy_array deferred(dtype element, int_list shape, std::function<array()> make,
                             const void* source = nullptr);

  /// `make` applied to `operands`. `formula` says what it does, so that equal recipes are equal.
  static lazy_array derived(dtype element, int_list shape, std::string formula,
                            std::vector<lazy_array> operands, recipe make) {
    const std::uint64_t hash = hash_text(formula);
    return derived_by(element, std::move(shape), std::move(formula), hash, std::move(operands),
                      std::move(make));
  }
  /// Likewise, where a `key` of any type with `==` says what it does. Equal keys have one `hash`.
  template <class Key>
  static lazy_array derived_by(dtype element, int_list shape, Key key, std::uint64_t hash,
                               std::vector<lazy_array> operands, recipe make) {
    const auto equal = [](const void* a, const void* b) {
      return *static_cast<const Key*>(a) == *static_cast<const Key*>(b);
    };
    return {element,
            std::move(shape),
            {std::make_shared<const Key>(std::move(key)), hash, equal},
            std::move(operands),
            std::move(make)};
  }

  /// A table of a formula's values, which is no weight of a model.
  static lazy_array tabulated(dtype element, int_list shape, std::string formula,
                              std::function<array()> make);
  /// Whether it is such a table, or derived from one. No pass may round it.
  bool is_tabulated() const;

  dtype element() const;
  const int_list& shape() const;
  tensor_type type() const { return {element(), to_dimensions(shape())}; }
  std::int64_t size() const { return product(shape()); }
  std::size_t byte_count() const {
    return checked_multiply(size(), static_cast<std::int64_t>(size_of(element())));
  }

  /// The data, which may be strided.
  array get() const;
  /// The data if it takes no work, else null.
  const array* at_hand() const;
  /// How many recipes `get` follows.
  std::size_t steps() const;

  /// For looking up only: it may differ from run to run.
  std::uint64_t hash() const;
  /// Arrays at hand are compared bit by bit, and recipes by what they say.
  friend bool operator==(const lazy_array& a, const lazy_array& b);

  /// `float32[2] [1,2]`, or `float32[8,8] 0` if all are alike, or `float32[64,64] #3` for a blob.
  void print(text_writer& out) const;
  static lazy_array parse(text_reader& in);

private:
  struct contents;
  struct erased_key {
    std::shared_ptr<const void> held;
    std::uint64_t hash;
    bool (*equal)(const void*, const void*);
  };
  lazy_array(dtype element, int_list shape, erased_key key, std::vector<lazy_array> operands,
             recipe make);
  explicit lazy_array(contents&& held);

  std::shared_ptr<const contents> held_;
};

struct lazy_array::contents {
  dtype element;
  int_list shape;
  std::uint64_t hash = 0;
  array data = {};
  recipe make = {};
  erased_key key = {};
  std::vector<lazy_array> operands = {};
  std::size_t steps = 0;
  const void* source = nullptr;
  bool is_tabulated = false;
};

namespace detail {

/// Reads only the first elements, so that a mapped weight stays on disk.
inline std::uint64_t hash_corner(array corner) {
  std::int64_t budget = 64;
  for (std::int64_t axis = corner.rank(); axis-- > 0 && corner.size() > 0;
       budget /= corner.size(axis))
    corner = corner.sliced(axis, 0, std::min(budget, corner.size(axis)));
  return hash_text(text_of(corner.contiguous().bytes()));
}

inline bool repeats_one_element(const array& data) {
  for (std::int64_t axis = 0; axis < data.rank(); ++axis)
    if (data.size(axis) > 1 && data.strides()[axis] != 0)
      return false;
  return data.size() > 1 || data.rank() == 0;
}

inline void print_element(text_writer& out, const array& one) {
  if (one.element() == dtype::boolean)
    out << (one.item<std::int64_t>() != 0);
  else if (one.element() == dtype::float64)
    out << one.item<double>();
  else if (is_floating(one.element()))
    out << one.item<float>();
  else
    out << one.item<std::int64_t>();
}

inline array parse_element(text_reader& in, dtype element) {
  if (element == dtype::boolean)
    return array::scalar(element, attribute_traits<bool>::parse(in));
  if (is_floating(element))
    return array::scalar(element,
                         element == dtype::float64 ? in.number<double>() : in.number<float>());
  const auto number = in.number<std::int64_t>();
  if (number < lowest_integer(element) || number > highest_integer(element))
    in.fail(number, " is not in the range of ", element);
  return array::scalar(element, number);
}

inline array parse_elements(text_reader& in, dtype element, const int_list& shape) {
  std::vector<std::uint8_t> bytes;
  in.each_until("]", [&] {
    const array one = parse_element(in, element);
    for (const std::byte next : one.bytes())
      bytes.push_back(static_cast<std::uint8_t>(next));
  });
  const std::int64_t byte_count = std::ssize(bytes);
  if (const auto count = byte_count / static_cast<std::int64_t>(size_of(element));
      count != product(shape))
    in.fail(count, " elements do not make the shape ", list_text(shape));
  return array::of({byte_count}, std::move(bytes)).reinterpreted(element, shape).copy();
}

} // namespace detail

inline lazy_array::lazy_array(contents&& held) {
  const auto made = std::make_shared<contents>(std::move(held));
  // A deferred array is known only by its identity. Without that, all of one shape would collide.
  if (made->make && !made->key.held)
    made->hash = std::hash<const void*>{}(made->source != nullptr ? made->source : made.get());
  for (const std::int64_t extent : made->shape)
    made->hash = hash_combine(made->hash, extent);
  held_ = made;
}

inline lazy_array::lazy_array(array data)
    : lazy_array(
          contents{data.element(), data.shape(), detail::hash_corner(data), std::move(data)}) {}

inline lazy_array lazy_array::deferred(dtype element, int_list shape, std::function<array()> make,
                                       const void* source) {
  return lazy_array(
      contents{.element = element,
               .shape = std::move(shape),
               .make = [make = std::move(make)](std::span<const array>) { return make(); },
               .steps = 1,
               .source = source});
}

inline lazy_array::lazy_array(dtype element, int_list shape, erased_key key,
                              std::vector<lazy_array> operands, recipe make) {
  contents held{element,        std::move(shape),    key.hash, {}, std::move(make),
                std::move(key), std::move(operands), 1};
  for (const lazy_array& operand : held.operands) {
    held.hash = hash_combine(held.hash, operand.hash());
    held.steps += operand.steps();
    held.is_tabulated |= operand.is_tabulated();
  }
  *this = lazy_array(std::move(held));
}

inline lazy_array lazy_array::tabulated(dtype element, int_list shape, std::string formula,
                                        std::function<array()> make) {
  contents held = *derived(element, std::move(shape), std::move(formula), {},
                           [make = std::move(make)](std::span<const array>) { return make(); })
                       .held_;
  held.is_tabulated = true;
  return lazy_array(std::move(held));
}

inline bool lazy_array::is_tabulated() const { return held_->is_tabulated; }
inline dtype lazy_array::element() const { return held_->element; }
inline const int_list& lazy_array::shape() const { return held_->shape; }
inline const array* lazy_array::at_hand() const { return held_->make ? nullptr : &held_->data; }
inline std::size_t lazy_array::steps() const { return held_->steps; }
inline std::uint64_t lazy_array::hash() const { return held_->hash; }

inline array lazy_array::get() const {
  if (!held_->make)
    return held_->data;
  std::vector<array> operands;
  operands.reserve(held_->operands.size());
  for (const lazy_array& operand : held_->operands)
    operands.push_back(operand.get());
  array made = held_->make(operands);
  if (made.element() != element() || made.shape() != shape())
    fail("a constant of type ", type(), " came out as ", type_of(made));
  return made;
}

inline bool operator==(const lazy_array& a, const lazy_array& b) {
  const auto& x = *a.held_;
  const auto& y = *b.held_;
  if (&x == &y)
    return true;
  if (x.hash != y.hash || x.element != y.element || x.shape != y.shape || x.steps != y.steps)
    return false;
  if (!x.make)
    return same_contents(x.data, y.data);
  if (!x.key.held)
    return x.source != nullptr && x.source == y.source;
  return x.key.equal == y.key.equal && x.key.equal(x.key.held.get(), y.key.held.get()) &&
         x.operands == y.operands;
}

inline void lazy_array::print(text_writer& out) const {
  constexpr std::int64_t most_listed = 32;
  type().print(out);
  out << ' ';
  if (at_hand() != nullptr && detail::repeats_one_element(*at_hand()))
    return detail::print_element(out, at_hand()->reshaped({size()}).at(0, 0));
  if (size() > most_listed)
    return out.blob(
        held_->source != nullptr ? held_->source : held_.get(), byte_count(),
        [data = *this](const byte_sink& sink) { sink(data.get().contiguous().bytes()); });
  const array flat = get().reshaped({size()});
  out << '[';
  for (std::int64_t i = 0; i < size(); ++i)
    detail::print_element(out << (i == 0 ? "" : ","), flat.at(0, i));
  out << ']';
}

inline lazy_array lazy_array::parse(text_reader& in) {
  const tensor_type type = tensor_type::parse(in);
  const int_list shape = fixed_shape(type.shape);
  if (in.accept("["))
    return detail::parse_elements(in, type.element, shape);
  if (in.peek() != '#')
    return detail::parse_element(in, type.element).expanded(shape);
  const text_blob blob = in.blob();
  const auto decode = [blob, shape, element = type.element] {
    array data(element, shape);
    blob.decode({data.walked().start, data.byte_count()});
    return data;
  };
  lazy_array result = deferred(type.element, shape, decode, blob.identity());
  if (result.byte_count() != blob.size())
    in.fail("the blob has ", blob.size(), " bytes, but ", type, " takes ", result.byte_count());
  return result;
}

}
