// The workloads as a registered MLIR dialect with native patterns. MLIR gets the settings with
// which it is fastest: patterns that edit in place, bottom-up order, and no region simplification.
#include "workloads.hpp"

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/Dominance.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Transforms/CSE.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <map>

namespace bench {
namespace traits = mlir::OpTrait;

/// Operators 0 to 5 are those of `kind`. A shape is held by the result's type alone.
template <std::size_t Number>
struct pure_op : mlir::Op<pure_op<Number>, traits::ZeroRegions, traits::OneResult,
                          traits::VariadicOperands, mlir::MemoryEffectOpInterface::Trait> {
  using pure_op::Op::Op;
  static constexpr char name[]{
      'b', '.', 'o', '0' + Number / 100, '0' + Number / 10 % 10, '0' + Number % 10, '\0'};

  static llvm::StringRef getOperationName() { return name; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  void getEffects(llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance>&) {}

  static void build(mlir::OpBuilder&, mlir::OperationState& state, mlir::Type type,
                    mlir::ValueRange operands) {
    state.addTypes(type);
    state.addOperands(operands);
  }
};

struct output_op : mlir::Op<output_op, traits::ZeroResults, traits::OneOperand> {
  using Op::Op;
  static llvm::StringRef getOperationName() { return "b.output"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }

  static void build(mlir::OpBuilder&, mlir::OperationState& state, mlir::Value result) {
    state.addOperands(result);
  }
};

constexpr std::size_t kinds = 6;
using reshape_op = pure_op<static_cast<std::size_t>(kind::reshape)>;
using transpose_op = pure_op<static_cast<std::size_t>(kind::transpose)>;
using add_op = pure_op<static_cast<std::size_t>(kind::add)>;
using matmul_op = pure_op<static_cast<std::size_t>(kind::matmul)>;

struct dialect : mlir::Dialect {
  static llvm::StringRef getDialectNamespace() { return "b"; }

  explicit dialect(mlir::MLIRContext* context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<dialect>()) {
    add_all(std::make_index_sequence<kinds + extra_rules>{});
  }

  template <std::size_t... I> void add_all(std::index_sequence<I...>) {
    addOperations<output_op, pure_op<I>...>();
  }
};

/// Outer(Inner(x)) → Outer(x)
template <class Outer, class Inner> struct skip_inner : mlir::OpRewritePattern<Outer> {
  using skip_inner::OpRewritePattern::OpRewritePattern;

  mlir::LogicalResult matchAndRewrite(Outer root, mlir::PatternRewriter& rewriter) const override {
    auto inner = root->getOperand(0).template getDefiningOp<Inner>();
    if (!inner)
      return mlir::failure();
    rewriter.modifyOpInPlace(root, [&] { root->setOperand(0, inner->getOperand(0)); });
    return mlir::success();
  }
};

struct drop_reshape : mlir::OpRewritePattern<reshape_op> {
  using OpRewritePattern::OpRewritePattern;

  mlir::LogicalResult matchAndRewrite(reshape_op root,
                                      mlir::PatternRewriter& rewriter) const override {
    if (root->getOperand(0).getType() != root->getResult(0).getType())
      return mlir::failure();
    rewriter.replaceOp(root, root->getOperand(0));
    return mlir::success();
  }
};

struct cancel_transposes : mlir::OpRewritePattern<transpose_op> {
  using OpRewritePattern::OpRewritePattern;

  mlir::LogicalResult matchAndRewrite(transpose_op root,
                                      mlir::PatternRewriter& rewriter) const override {
    auto inner = root->getOperand(0).getDefiningOp<transpose_op>();
    if (!inner)
      return mlir::failure();
    rewriter.replaceOp(root, inner->getOperand(0));
    return mlir::success();
  }
};

/// The other root is found among the users of the second operand.
struct join_siblings : mlir::OpRewritePattern<matmul_op> {
  using OpRewritePattern::OpRewritePattern;

  mlir::LogicalResult matchAndRewrite(matmul_op root,
                                      mlir::PatternRewriter& rewriter) const override {
    const mlir::Value x = root->getOperand(0);
    const mlir::Value y = root->getOperand(1);
    for (mlir::Operation* sum : y.getUsers())
      if (llvm::isa<add_op>(sum) && sum->getOperand(0) == x && sum->getOperand(1) == y) {
        rewriter.modifyOpInPlace(sum, [&] { sum->setOperands({y, x}); });
        rewriter.replaceOp(root, sum->getResult(0));
        return mlir::success();
      }
    return mlir::failure();
  }
};

class mlir_engine : public engine {
public:
  mlir_engine() {
    context_.loadDialect<dialect>();
    for (const job what : {job::rules, job::with_other_roots, job::with_same_root,
                           job::with_analysis, job::two_roots})
      patterns_.emplace(what, patterns_for(what, std::make_index_sequence<extra_rules>{}));
    for (std::size_t i = 0; i < kinds; ++i)
      names_.emplace_back("b.o00" + std::to_string(i), &context_);
  }

  void build(const program& steps) override {
    mlir::OpBuilder builder(&context_);
    const mlir::Location place = builder.getUnknownLoc();
    module_ = mlir::ModuleOp::create(place);
    builder.setInsertionPointToEnd(module_->getBody());
    std::vector<mlir::Value> made;
    made.reserve(steps.size());
    for (const step& next : steps) {
      mlir::OperationState state(place, names_[static_cast<std::size_t>(next.what)]);
      state.addTypes(mlir::RankedTensorType::get(next.size, builder.getF32Type()));
      for (const std::size_t operand : next.operands)
        state.addOperands(made[operand]);
      made.push_back(builder.create(state)->getResult(0));
    }
    builder.create<output_op>(place, made.back());
  }

  void run(job what) override {
    if (what == job::cse) {
      mlir::IRRewriter rewriter(&context_);
      mlir::DominanceInfo dominance(*module_);
      mlir::eliminateCommonSubExpressions(rewriter, dominance, *module_);
      return;
    }
    mlir::GreedyRewriteConfig config;
    config.enableRegionSimplification = mlir::GreedySimplifyRegionLevel::Disabled;
    if (mlir::failed(mlir::applyPatternsAndFoldGreedily(*module_, patterns_.at(what), config)))
      std::abort();
  }

  digest result() override {
    digest all;
    llvm::DenseMap<mlir::Value, std::uint64_t> hashes;
    for (mlir::Operation& node : llvm::drop_end(*module_->getBody())) {
      std::vector<std::uint64_t> operands;
      for (const mlir::Value v : node.getOperands())
        operands.push_back(hashes.lookup(v));
      const auto what = static_cast<kind>(llvm::find(names_, node.getName()) - names_.begin());
      const auto type = llvm::cast<mlir::RankedTensorType>(node.getResult(0).getType());
      hashes[node.getResult(0)] = all.add(what, type.getShape(), operands);
    }
    return all;
  }

  void clear() override { module_ = nullptr; }

private:
  template <std::size_t... I>
  mlir::RewritePatternSet patterns_for(job what, std::index_sequence<I...>) {
    mlir::RewritePatternSet all(&context_);
    if (what == job::two_roots)
      return std::move(all.add<join_siblings>(&context_));
    if (what == job::with_other_roots)
      all.add<skip_inner<pure_op<kinds + I>, reshape_op>...>(&context_);
    if (what == job::with_same_root)
      all.add<skip_inner<reshape_op, pure_op<kinds + I>>...>(&context_);
    all.add<skip_inner<reshape_op, reshape_op>, drop_reshape, cancel_transposes>(&context_);
    return all;
  }

  mlir::MLIRContext context_{mlir::MLIRContext::Threading::DISABLED};
  std::map<job, mlir::FrozenRewritePatternSet> patterns_;
  std::vector<mlir::OperationName> names_;
  mlir::OwningOpRef<mlir::ModuleOp> module_;
};

std::unique_ptr<engine> make_mlir() { return std::make_unique<mlir_engine>(); }

} // namespace bench
