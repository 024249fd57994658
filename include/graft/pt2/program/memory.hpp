// Which tensors share memory, so that a write to one shows in the others.
#pragma once
#include <graft/pt2/aten/positions.hpp>
#include <graft/pt2/complex/pairs.hpp>
#include <graft/pt2/container/tensor_meta.hpp>

namespace graft::inline v0::pt2::detail {

/// A tensor of the exported program, whose value may change.
enum class tensor_id : std::size_t {};

/// A storage becomes a `variable` when it is written to while views of it exist. Until then, and
/// in most programs for good, a write only gives the tensor another value.
class memory {
public:
  memory(tensor_graph& g, const size_table& sizes) : graph_(g), sizes_(sizes) {}

  /// A tensor with a storage of its own. `meta` tells how PyTorch laid it out.
  tensor_id fresh(value contents, json meta) {
    storages_.push_back({tensor_id(tensors_.size()), meta});
    return keep({.storage = storages_.size() - 1, .current = contents});
  }

  /// A tensor that shares the memory of `parent`, from whose present value `contents` derives.
  tensor_id view(tensor_id parent, value contents) {
    alias made{at(parent).storage, parent, {}, contents, at(parent).version};
    for (value step = contents; step != at(parent).current; step = graph_.operand(step, 0)) {
      if (!step || graph_.operand_count(step) == 0)
        fail("its result should be a view of its first argument");
      if (!graph_.is<tensor::dropout_op>(step))
        made.steps.insert(made.steps.begin(), step);
    }
    storages_[made.storage].has_views |= !made.steps.empty();
    return keep(std::move(made));
  }

  /// Whether `contents` only holds elements of the present value of `parent`, as a view would.
  bool is_rearranged(tensor_id parent, value contents) {
    while (contents != at(parent).current &&
           (is_view(contents) || graph_.is<tensor::take_op>(contents)))
      contents = graph_.operand(contents, 0);
    return contents == at(parent).current;
  }

  expr read(tensor_id id) {
    const storage& backing = storages_[at(id).storage];
    std::vector<tensor_id> stale;
    for (std::optional next = id; next && at(*next).version != backing.version;
         next = at(*next).parent)
      stale.push_back(*next);
    for (; !stale.empty(); stale.pop_back()) {
      alias& tensor = at(stale.back());
      tensor.current = tensor.parent ? replay(tensor.steps, at(*tensor.parent).current)
                                     : graph_.add(tensor::load_op{}, backing.reference);
      tensor.version = backing.version;
    }
    return {graph_, at(id).current};
  }

  /// `contents` is converted and broadcast as need be.
  void write(tensor_id id, expr contents) {
    const tensor_type& type = graph_.type_of(at(id).current);
    contents = contents.cast(type.element).expand(type.shape);
    storage& backing = storages_[at(id).storage];
    if (backing.has_views) {
      store(backing, steps_to(id), contents);
    } else {
      at(backing.base).current = contents;
      at(backing.base).version = backing.version + 1;
    }
    ++backing.version;
  }

  /// Gives a tensor contents of another shape, which `meta` describes.
  void resize(tensor_id id, expr contents, json meta) {
    storage& backing = storages_[at(id).storage];
    if (backing.has_views)
      fail("it resizes its `out`, which shares memory with a tensor of another shape");
    backing.meta = meta;
    at(backing.base).current = contents.cast(graph_.type_of(at(id).current).element);
    at(backing.base).version = ++backing.version;
  }

  bool was_written(tensor_id id) { return storages_[at(id).storage].version > 0; }

  /// Whether the operator of that name copies the tensor, because it is conjugated or negated.
  bool is_resolved_by(std::string_view name, tensor_id id) {
    return name.starts_with("resolve_") && aten::resolves_signs(name, graph_, steps_to(id));
  }

private:
  struct alias {
    std::size_t storage;
    std::optional<tensor_id> parent{};
    /// The nodes that lead from the parent to this tensor, each through its first operand.
    values steps{};
    /// The value as of the storage's `version`.
    value current;
    std::size_t version = 0;
  };

  struct storage {
    tensor_id base;
    json meta;
    /// The base as a view of the variable, once there is one.
    value reference = none;
    bool has_views = false;
    /// Counts writes.
    std::size_t version = 0;
  };

  alias& at(tensor_id id) { return tensors_[static_cast<std::size_t>(id)]; }
  bool is_view(value step) const { return graph_.op(step).has<tensor::view_like>(); }

  /// Whether a step merges or splits axes, which the strides of a reference may not allow.
  bool regroups(value step) const {
    const auto long_axes = [&](value v) {
      dimensions shape = graph_.type_of(v).shape;
      std::erase(shape, 1);
      return shape;
    };
    return graph_.is<tensor::reshape_op>(step) &&
           long_axes(step) != long_axes(graph_.operand(step, 0));
  }

  tensor_id keep(alias tensor) {
    tensors_.push_back(std::move(tensor));
    return tensor_id(tensors_.size() - 1);
  }

  values steps_to(tensor_id id) {
    values steps;
    for (std::optional next = id; next; next = at(*next).parent)
      steps.insert(steps.end(), at(*next).steps.rbegin(), at(*next).steps.rend());
    return {steps.rbegin(), steps.rend()};
  }

  value replay(const values& steps, value from) {
    for (const value step : steps) {
      values operands = graph_.operands(step);
      operands.front() = from;
      from = {graph_.add_like(step, operands).node, step.index};
    }
    return from;
  }

  /// A variable is row-major, so it takes the axes in the order in which PyTorch held them.
  value make_variable(const storage& backing) {
    const expr base = read(backing.base);
    int_list strides = sizes_.layout(backing.meta).strides;
    strides.resize(base.rank()); // The parts of a complex number come last.
    int_list order = tensor::axis_range(0, std::ssize(strides));
    std::sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
      return std::pair(strides[b], a) < std::pair(strides[a], b);
    });
    const expr variable = base.permute(order).apply(tensor::variable_op{});
    return variable.permute(tensor::inverse_permutation(order));
  }

  /// A view that no reference can express, such as a diagonal, is written by a scatter.
  void store(storage& backing, values steps, expr contents) {
    if (!backing.reference)
      backing.reference = make_variable(backing);
    // A write through a view of another dtype or sign replaces all of that view, converted back.
    for (std::size_t i = steps.size(); i-- > 0;)
      if (const bool flips = aten::flips_signs({graph_, steps[i]});
          flips || graph_.is<tensor::bitcast_op>(steps[i])) {
        const values inner(steps.begin() + i + 1, steps.end());
        steps.resize(i + 1);
        if (!inner.empty())
          contents = with_part({graph_, replay(steps, read(backing.base))}, inner, contents);
        const dtype before = graph_.type_of(graph_.operand(steps.back(), 0)).element;
        contents = flips ? expr(graph_, replay({steps.back()}, contents))
                         : contents.apply(tensor::bitcast_op{before});
        steps.pop_back();
      }
    if (can_refer(steps)) {
      store_through(backing.reference, steps, contents);
      return;
    }
    const value updated = with_part(read(backing.base), steps, contents);
    graph_.add(tensor::store_op{}, backing.reference, updated);
  }

  /// Whether `store_through` can follow the steps. It would write a repeated element back twice.
  bool can_refer(const values& steps) const {
    bool repeats = false;
    for (const value step : steps) {
      repeats = repeats || graph_.is<tensor::expand_op>(step);
      if (!is_view(step) || (repeats && regroups(step)))
        return false;
    }
    return true;
  }

  /// A step that regroups a strided reference works on a row-major copy, which is written back.
  void store_through(value reference, const values& steps, expr contents) {
    std::vector<std::pair<value, expr>> copies;
    for (const value step : steps) {
      if (regroups(step) && !graph_.is<tensor::variable_op>(reference)) {
        const expr copy =
            expr(graph_, reference).apply(tensor::load_op{}).apply(tensor::variable_op{});
        copies.emplace_back(std::exchange(reference, copy.id()), copy);
      }
      reference = replay({step}, reference);
    }
    graph_.add(tensor::store_op{}, reference, contents.id());
    for (; !copies.empty(); copies.pop_back()) {
      const auto& [original, copy] = copies.back();
      graph_.add(tensor::store_op{}, original, copy.apply(tensor::load_op{}).id());
    }
  }

  /// `all`, with `part` in the place of the elements that `steps` pick.
  expr with_part(const expr& all, const values& steps, const expr& part) {
    return aten::put(all, {graph_, replay(steps, aten::positions_in(all))}, part);
  }

  tensor_graph& graph_;
  const size_table& sizes_;
  std::vector<alias> tensors_;
  std::vector<storage> storages_;
};

}
