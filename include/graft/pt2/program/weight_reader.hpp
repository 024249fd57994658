// Opens the parameters, buffers and constants of one method, and tells which are one tensor.
#pragma once
#include <graft/pt2/aten/block_quantization.hpp>
#include <graft/pt2/container/archive.hpp>
#include <graft/pt2/program/apply.hpp>
#include <graft/pt2/program/memory.hpp>

namespace graft::inline v0::pt2::detail {

inline tensor::array array_of(const stored_tensor& stored) {
  const mapped_file bytes = stored.window();
  return {stored.type, stored.layout.sizes, stored.layout.strides, 0, bytes.bytes(), bytes.owner()};
}

/// The parameters and buffers that the methods read so far have used.
using state_table = std::map<std::string, tensor::array, std::less<>>;

/// An export that is not strict lifts a buffer which it reaches through another object, such as a
/// cache, as a constant. This gives the name of the state that each such constant is.
using lifted_states = std::map<std::string, std::string, std::less<>>;

struct open_weight {
  bool is_constant;
  std::string name;
  tensor_id id;
  /// Where it lies in the archive.
  mapped_file bytes;
  tensor::array data;
};

class weight_reader {
public:
  /// Those that the graph has used.
  std::vector<open_weight> opened;
  std::vector<std::string_view> buffers;

  /// `function` is the name that the method gets.
  weight_reader(archive& file, const std::string& method, std::string function, state_table& states,
                lifted_states lifted, tensor_graph& g, memory& tensors, const size_table& sizes)
      : function_(std::move(function)), states_(states), lifted_(std::move(lifted)),
        weights_(file.weights(method)), constants_(file.constants(method)), graph_(g),
        tensors_(tensors), sizes_(sizes) {}

  /// A tensor within a subclass is named like `layer.weight.scale`.
  tensor_id open(bool is_constant, std::string_view stored_name, const inner_path& path,
                 const tensor_type& declared, std::optional<json> meta) {
    const auto lifted = lifted_.find(stored_name);
    std::string name(lifted == lifted_.end() ? stored_name : lifted->second);
    for (const std::string_view attribute : path)
      name += message('.', attribute);
    if (const auto known = ids_.find(name); known != ids_.end())
      return known->second;
    try {
      if (!meta)
        fail("the archive does not hold it");
      const inner_path parts = path.empty() ? weights_.int8_parts(stored_name) : inner_path{};
      const open_weight weight = parts.empty() ? plain(is_constant && lifted == lifted_.end(), name,
                                                       stored_name, path, declared, *meta)
                                               : dequantized(name, parts, declared, *meta);
      opened.push_back(weight);
      return ids_[name] = weight.id;
    } catch (const error& cause) {
      fail("the weight ", name, ": ", cause.what());
    }
  }

  /// The constants that the model has written to, under their own or another name. Empty if they
  /// were known from the start.
  lifted_states written_constants() {
    lifted_states found;
    for (const open_weight& written : opened)
      if (lifted_.empty() && tensors_.was_written(written.id))
        for (const open_weight& other : opened)
          if (other.is_constant && is_same_view(other.data, written.data))
            found.emplace(other.name, buffer_behind(written));
    return found;
  }

private:
  /// Buffers that are not persistent lie with the constants.
  stored_tensor stored(std::string_view name, const inner_path& path = {}) const {
    std::optional<stored_tensor> found = weights_.find(name, path);
    found = found ? found : constants_.find(name, path);
    if (!found)
      fail("the archive does not hold it");
    return *found;
  }

  /// Methods share a state of one name, unless their contents show them to be different tensors.
  tensor::state_op shared_state(const std::string& name, const tensor::array& data) {
    const auto [entry, fresh] = states_.emplace(name, data);
    if (fresh || same_contents(entry->second, data))
      return {name, entry->second};
    return {message(function_, ':', name), data};
  }

  open_weight plain(bool is_constant, const std::string& name, std::string_view stored_name,
                    const inner_path& path, const tensor_type& declared, json meta) {
    const stored_tensor source = stored(stored_name, path);
    const tensor::array data = array_of(source);
    check_type(type_of(data), declared, sizes_);
    if (is_constant)
      return {true, name, tensors_.fresh(tensor::make_constant(graph_, data), meta),
              source.window(), data};
    const tensor::state_op state = shared_state(name, data);
    return {false, state.name, tensors_.fresh(graph_.add(state), meta), source.window(), data};
  }

  /// An embedding takes torchao's `Int8Tensor` whole. `parts` are its codes and their parameters.
  open_weight dequantized(const std::string& name, const inner_path& parts,
                          const tensor_type& declared, json meta) {
    exprs held;
    for (const std::string_view part : parts)
      held.emplace_back(graph_, graph_.add(shared_state(message(name, '.', part),
                                                        array_of(stored(name, {part})))));
    tensor::check_rank(held[1].type(), held[0].rank(), "its scale");
    dimensions block;
    for (std::int64_t axis = 0; axis < held[0].rank(); ++axis)
      block.push_back(floor_div(held[0].size(axis), held[1].size(axis)));
    const expr floats =
        aten::scaled_blocks({held[0], block}, held[1], held.size() > 2 ? held[2] : expr(),
                            held[0].type().with(declared.element));
    check_type(floats.type(), declared, sizes_);
    return {false, name, tensors_.fresh(floats, meta), {}, {}};
  }

  static bool is_same_view(const tensor::array& a, const tensor::array& b) {
    return a.data() == b.data() && type_of(a) == type_of(b) && a.strides() == b.strides();
  }

  /// The name of the buffer that a tensor is, or else its own. A persistent buffer is saved apart
  /// from its constant, so only its contents can tell.
  std::string buffer_behind(const open_weight& written) {
    std::vector<std::string_view> alike;
    for (const std::string_view buffer : buffers) {
      const tensor::array data = array_of(stored(buffer));
      if (is_same_view(data, written.data))
        return std::string(buffer);
      if (weights_.find(buffer) && same_contents(data, written.data))
        alike.push_back(buffer);
    }
    for (const std::string_view buffer : alike)
      if (ids_.contains(buffer))
        fail("the model writes to the constant ", written.name,
             ", and the archive does not say whether that is the buffer ", buffer,
             "; export with strict=True, or register the buffer with persistent=False");
    const auto is_same = [&](const open_weight& other) {
      return is_same_view(other.data, written.data);
    };
    const auto is_rival = [&](const open_weight& other) {
      return other.is_constant && !is_same(other) && same_contents(other.data, written.data);
    };
    if (alike.size() == 1 && std::ranges::none_of(opened, is_rival))
      return std::string(alike.front());
    return std::ranges::find_if(opened, is_same)->name;
  }

  std::string function_;
  state_table& states_;
  lifted_states lifted_;
  tensor_store weights_, constants_;
  tensor_graph& graph_;
  memory& tensors_;
  const size_table& sizes_;
  std::map<std::string, tensor_id, std::less<>> ids_;
};

}
