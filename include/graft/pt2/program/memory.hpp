// Which tensors share memory, so that a write to one shows in the others.
#pragma once
#include <graft/pt2/aten/positions.hpp>
#include <graft/pt2/container/tensor_meta.hpp>

namespace graft::inline v0::pt2::detail {

/// A tensor of the exported program, whose value may change.
enum class tensor_id : std::size_t {};

/// A storage becomes a `variable` when it is written to while views of it exist. Until then, and
/// in most programs for good, a write only gives the tensor another value.
class memory {
public:
  explicit memory(tensor_graph& g) : graph_(g) {}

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

  expr read(tensor_id id) {
    const storage& whole = storages_[at(id).storage];
    std::vector<tensor_id> stale;
    for (std::optional next = id; next && at(*next).version != whole.version;
         next = at(*next).parent)
      stale.push_back(*next);
    for (; !stale.empty(); stale.pop_back()) {
      alias& tensor = at(stale.back());
      tensor.current = tensor.parent ? replay(tensor.steps, at(*tensor.parent).current)
                                     : graph_.add(tensor::load_op{}, whole.reference);
      tensor.version = whole.version;
    }
    return {graph_, at(id).current};
  }

  /// `contents` is converted and broadcast as need be.
  void write(tensor_id id, expr contents) {
    const tensor_type& type = graph_.type_of(at(id).current);
    contents = contents.cast(type.element).expand(type.shape);
    storage& whole = storages_[at(id).storage];
    if (whole.has_views) {
      store(whole, steps_to(id), contents);
    } else {
      at(whole.base).current = contents;
      at(whole.base).version = whole.version + 1;
    }
    ++whole.version;
  }

  bool was_written(tensor_id id) { return storages_[at(id).storage].version > 0; }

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
  value make_variable(const storage& whole) {
    const expr base = read(whole.base);
    const int_list strides = sample_layout(whole.meta).strides;
    int_list order = tensor::axis_range(0, std::ssize(strides));
    std::sort(order.begin(), order.end(), [&](std::int64_t a, std::int64_t b) {
      return std::pair(strides[b], a) < std::pair(strides[a], b);
    });
    const expr variable = base.permute(order).apply(tensor::variable_op{});
    return variable.permute(tensor::inverse_permutation(order));
  }

  /// A view that no reference can express, such as a diagonal, is written by a scatter.
  void store(storage& whole, values steps, expr contents) {
    if (!whole.reference)
      whole.reference = make_variable(whole);
    // A write through a view of another dtype replaces all of that view, in the old dtype.
    for (std::size_t i = steps.size(); i-- > 0;)
      if (graph_.is<tensor::bitcast_op>(steps[i])) {
        const values inner(steps.begin() + i + 1, steps.end());
        steps.resize(i + 1);
        if (!inner.empty())
          contents = with_part({graph_, replay(steps, read(whole.base))}, inner, contents);
        const dtype before = graph_.type_of(graph_.operand(steps.back(), 0)).element;
        contents = contents.apply(tensor::bitcast_op{before});
        steps.pop_back();
      }
    const auto is_view = [&](value step) { return graph_.op(step).has<tensor::view_like>(); };
    if (std::all_of(steps.begin(), steps.end(), is_view)) {
      graph_.add(tensor::store_op{}, replay(steps, whole.reference), contents.id());
      return;
    }
    const value updated = with_part(read(whole.base), steps, contents);
    graph_.add(tensor::store_op{}, whole.reference, updated);
  }

  /// `all`, with `part` in the place of the elements that `steps` pick.
  expr with_part(const expr& all, const values& steps, const expr& part) {
    return aten::put(all, {graph_, replay(steps, aten::positions_in(all))}, part);
  }

  tensor_graph& graph_;
  std::vector<alias> tensors_;
  std::vector<storage> storages_;
};

}
