// The text of one compute shader, with the buffers and the sizes that a dispatch gives it.
#pragma once
#include <graft/vulkan/glsl/index.hpp>
#include <graft/vulkan/glsl/place.hpp>
#include <graft/vulkan/glsl/scalars.hpp>
#include <graft/vulkan/glsl/source.hpp>
#include <graft/vulkan/profile.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

struct binding {
  std::uint32_t buffer = 0;
  gvk::binding_kind kind = gvk::binding_kind::read;
  /// As in `place`. Its quads are then `vec4`, and its words `float`.
  bool halved = false;
};

/// Names in the text depend only on the order of calls, so equal kernels get equal text.
class shader {
public:
  explicit shader(const profile& target) : profile_(target) {}

  const std::vector<binding>& bindings() const { return bindings_; }
  const std::vector<size_expr>& parameters() const { return parameters_; }

  /// The number of the binding. `quadN(i)` and `wordN(i)` read it, and `tensorN[i]` writes it.
  std::size_t bind(const place& tensor, bool writes) {
    if (tensor.bytes().range().low > profile_.storage_bytes)
      fail("a tensor of ", tensor.bytes(), " bytes exceeds the ", profile_.storage_bytes,
           " that the ", profile_.name, " profile can bind");
    using enum gvk::binding_kind;
    const auto same = [&](const binding& bound) {
      return bound.buffer == tensor.buffer && bound.halved == tensor.halved;
    };
    const std::size_t at =
        std::find_if(bindings_.begin(), bindings_.end(), same) - bindings_.begin();
    // A texel has four elements, halved or not.
    const bool as_texels = profile_.reads_as_texels(tensor.bytes() * (tensor.halved ? 2 : 1));
    if (at == bindings_.size())
      bindings_.push_back({tensor.buffer,
                           !as_texels      ? read
                           : tensor.halved ? halves
                                           : texels,
                           tensor.halved});
    if (writes)
      bindings_[at].kind = write;
    return at;
  }

  /// How a static size is written.
  enum class size_form : std::uint8_t {
    constant, ///< As a number.
    key,      ///< As a text for telling expressions apart, which is no GLSL.
    // As a macro of its own, which need not be a constant expression: dispatches that differ in
    // such sizes alone share a shader, and push them. Do not divide by one in an inner loop.
    shareable_in_define,
    shareable_in_code,
  };

  /// An `int` expression that needs no parentheses. What is not static is a push constant.
  std::string spell(const size_expr& size, size_form form = size_form::constant) {
    if (size.is_static())
      return spell(size.constant(), form, size);
    std::string sum;
    for (const size_term& term : size.terms()) {
      std::string product = term.coefficient == 1 ? "" : spell(term.coefficient, form, size);
      for (const auto& atom : term.factors)
        product += message(product.empty() ? "" : " * ", parameter({0, {size_term{1, {atom}}}}));
      sum += message(sum.empty() ? "" : " + ", product);
    }
    sum += size.constant() == 0 ? "" : " + " + spell(size.constant(), form, size);
    return size.atom() != nullptr ? sum : message('(', sum, ')');
  }

  std::string shareable(const size_expr& size) {
    return spell(size, size_form::shareable_in_define);
  }

  std::string spell(const index& at, size_form form) {
    if (at.terms.empty())
      return spell(at.offset);
    std::string sum;
    for (const index::term& term : at.terms)
      sum += message(sum.empty() ? "" : " + ", term.variable,
                     term.factor == 1 ? "" : " * " + spell(term.factor, form));
    return at.offset == 0 ? sum : message(sum, " + ", spell(at.offset, form));
  }

  /// A push constant. The runtime checks that it fits an `int`.
  std::string parameter(const size_expr& size) {
    const std::size_t at =
        std::find(parameters_.begin(), parameters_.end(), size) - parameters_.begin();
    if (at == most_parameters)
      fail("a shader would need more than ", at, " dynamic sizes");
    if (at == parameters_.size())
      parameters_.push_back(size);
    return message("size", at);
  }

  /// `parameters` is empty, or those of a macro in parentheses.
  void define(std::string_view name, std::string_view text, std::string_view parameters = {}) {
    defined_.emplace(name);
    defines_ += message("#define ", name, parameters, ' ', text, '\n');
  }

  /// Adds code that defines the function `name`, or no parameter of a file.
  void append(std::string_view code, std::string_view name = {}) {
    defined_.emplace(name);
    body_ += code;
  }

  /// Its parameters must be defined before the shader is finished.
  void include(const shaders::file& file) {
    included_.push_back(&file);
    body_ += file.text;
  }

  void require(std::string_view extension) {
    extensions_ += message("#extension ", extension, " : require\n");
  }

  library_parts library;
  /// Whether its code reports a failure or asks for one.
  bool uses_status = false;

  void bind_status(const place& status) {
    status_ = message("#define STATUS tensor", bind(status, true), "[0]\n");
  }

  /// The whole shader, and the values of its macros. Fails if a file lacks a parameter.
  std::pair<shader_template, numbers> finish(std::int64_t workgroup, const size_expr& invocations) {
    check_bindings();
    define("WORKGROUP", message(workgroup));
    define("INVOCATIONS", shareable(invocations));
    include(shaders::main);
    for (const shaders::file* file : included_)
      for (const std::string_view name : file->parameters)
        if (!defined_.contains(name))
          fail("its kernel does not define ", name, ", which is a parameter of ", file->name);
    std::string tensors;
    for (std::size_t i = 0; i < bindings_.size(); ++i)
      tensors += fill_in(declarations[std::min<std::size_t>(std::size_t(bindings_[i].kind), 2)],
                         bindings_[i].halved ? std::vector<std::string>{message(i), "f16vec4", ""}
                                             : std::vector<std::string>{message(i), "uvec4", "u"});
    shader_template form{
        message("#version 450\n#extension GL_EXT_control_flow_attributes : require\n", extensions_,
                "layout(local_size_x = ", workgroup, ") in;\n\n"),
        parameters_.size(),
        message(tensors, status_, shaders::prelude.text),
        library,
        {},
        defines_ + body_};
    numbers values;
    for (const auto& macros : shareable_)
      for (const auto& [name, number] : macros) {
        form.macros.push_back(name);
        values.push_back(number);
      }
    return {std::move(form), std::move(values)};
  }

private:
  static constexpr std::array<std::string_view, 3> declarations{
      R"glsl(
layout(binding = $0) readonly buffer Tensor$0 { $1 tensor$0[]; };
#define quad$0(i) tensor$0[i]
#define word$0(i, part) tensor$0[i][part]
)glsl",
      R"glsl(
layout(binding = $0) buffer Tensor$0 { $1 tensor$0[]; };
#define word$0(i, part) tensor$0[i][part]
)glsl",
      R"glsl(
layout(binding = $0) uniform $2samplerBuffer tensor$0;
#define quad$0(i) texelFetch(tensor$0, i)
#define word$0(i, part) quad$0(i)[part]
)glsl"};

  std::string spell(std::int64_t number, size_form form, const size_expr& within) {
    if (!std::in_range<std::int32_t>(number))
      fail("the size ", within, " is beyond 32 bits");
    if (form <= size_form::key)
      return form == size_form::key ? message('#', number) : integer_literal(dtype::int32, number);
    const bool in_code = form == size_form::shareable_in_code;
    auto& macros = shareable_[in_code ? 1 : 0];
    return macros.emplace_back(message(in_code ? "STRIDE_" : "SIZE_", macros.size()), number).first;
  }

  void check_bindings() const {
    const auto texels = std::ranges::count_if(bindings_, gvk::is_texel_buffer, &binding::kind);
    const auto storage = std::ssize(bindings_) - texels;
    if (texels > profile_.texel_bindings || storage > profile_.storage_bindings)
      fail("its kernel needs ", storage, " storage and ", texels,
           " texel buffers, which is more than the ", profile_.name, " profile has");
  }

  const profile& profile_;
  std::vector<binding> bindings_;
  std::vector<size_expr> parameters_;
  std::array<std::vector<std::pair<std::string, std::int64_t>>, 2> shareable_;
  std::set<std::string, std::less<>> defined_;
  std::vector<const shaders::file*> included_;
  std::string extensions_;
  std::string defines_;
  std::string status_;
  std::string body_;
};

}
