// The distinct operations, types and origins of a graph. Nodes hold their numbers.
#pragma once
#include <graft/ir/detail/intern_table.hpp>
#include <graft/ir/detail/provenance.hpp>
#include <graft/ir/detail/segmented.hpp>
#include <graft/ir/operation.hpp>

namespace graft::inline v0::detail {

template <class T> class pool {
public:
  std::size_t size() const { return items_.size(); }
  const T& operator[](std::uint32_t number) const { return items_[number]; }
  std::uint64_t hash(std::uint32_t number) const { return table_.hash(number); }

  template <class Equal> std::uint32_t find(std::uint64_t hash, Equal equal) const {
    return table_.find(hash, [&](std::uint32_t number) { return equal(items_[number]); });
  }

  std::uint32_t add(std::uint64_t hash, T item) {
    items_.emplace_back(std::move(item));
    return table_.add(hash);
  }

private:
  intern_table table_;
  segmented<T, 32> items_;
};

template <class Type> std::uint32_t intern_type(pool<Type>& types, Type type) {
  using traits = attribute_traits<Type>;
  const std::uint64_t hash = traits::hash(type);
  const auto found = types.find(hash, [&](const Type& t) { return traits::equal(t, type); });
  return found != intern_table::missing ? found : types.add(hash, std::move(type));
}

[[gnu::noinline]] inline std::uint32_t intern_provenance(pool<provenance>& known,
                                                         const provenance& history) {
  const std::uint64_t hash = history.hash();
  const auto found = known.find(hash, [&](const provenance& other) { return other == history; });
  return found != intern_table::missing ? found : known.add(hash, history);
}

/// Equal operations have one number, so comparing two costs nothing.
template <class Domain> class operation_pool {
public:
  const operation<Domain>& operator[](std::uint32_t number) const { return operations_[number]; }
  std::size_t size() const { return operations_.size(); }

  /// Copies `attributes` only if they are new, and not then if `owner` already holds them.
  std::uint32_t intern(const op_info<Domain>& info, const void* attributes,
                       const operation<Domain>* owner = nullptr) {
    const fields wanted(info.reflect, attributes);
    const std::uint64_t hash = hash_combine(info.id, wanted.hash());
    const auto found = operations_.find(hash, [&](const operation<Domain>& op) {
      return op.id() == info.id && require_one_type(op.info().key, info.key, info.signature.name) &&
             (op.attributes() == attributes || op.fields().equal(wanted));
    });
    if (found != intern_table::missing)
      return found;
    check_name(info);
    return operations_.add(hash, owner != nullptr ? *owner : operation<Domain>(info, attributes));
  }

  /// Keeps just the listed operations, numbered in that order.
  void keep(std::span<const std::uint32_t> numbers) {
    pool<operation<Domain>> kept;
    types_ = {};
    for (const std::uint32_t number : numbers) {
      kept.add(operations_.hash(number), operations_[number]);
      check_name(operations_[number].info());
    }
    operations_ = std::move(kept);
  }

private:
  void check_name(const op_info<Domain>& info) {
    const auto found = types_.find(info.id, [](const type_key*) { return true; });
    if (found == intern_table::missing)
      types_.add(info.id, info.key);
    else
      require_one_type(types_[found], info.key, info.signature.name);
  }

  pool<operation<Domain>> operations_;
  /// By the hash of the operator's name.
  pool<const type_key*> types_;
};

}
