#include "literals.hpp"

namespace graft::tensor::test {

TEST_CASE("a reshape is a view exactly where the strides allow") {
  const array x = array::iota({2, 3, 4});
  CHECK(x.permuted({2, 0, 1}).reshapes_in_place({2, 2, 6}));
  CHECK(x.sliced(2, 0, 2, 2).reshapes_in_place({12}));
  CHECK_FALSE(x.sliced(2, 0, 3).reshapes_in_place({2, 9}));
  CHECK_FALSE(x.permuted({2, 0, 1}).reshapes_in_place({8, 3}));
}

TEST_CASE("reshaping a view keeps the order of its elements") {
  const std::vector<int_list> shapes{{24}, {2, 12}, {4, 1, 6}, {3, 2, 4}, {2, 2, 3, 2}, {1, 8, 3}};
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    array view = array::iota(shapes[random() % shapes.size()]);
    const auto any_axis = [&] { return static_cast<std::int64_t>(random() % view.rank()); };
    view = view.moved(any_axis(), 0);
    if (const std::int64_t axis = any_axis(); round % 2 == 0)
      view = view.sliced(axis, view.size(axis) - 1, view.size(axis), round % 4 == 0 ? -1 : 0);
    CHECK(view.reshaped(shapes[random() % shapes.size()]).to_vector<std::int64_t>() ==
          view.to_vector<std::int64_t>());
  }
}

TEST_CASE("a view cannot leave its storage") {
  const std::array<std::byte, 16> storage{};
  check_refused([&] { array(dtype::int32, {2, 2}, {2, 1}, 1, storage, nullptr); },
                "outside its storage");
  check_refused([&] { array(dtype::int32, {2}, {-1}, 0, storage, nullptr); },
                "outside its storage");
  check_refused([] { array::iota({4}).sliced(0, 1, 2, 3); }, "do not lie in an axis");
  check_refused([] { array(dtype::int32, {0, 1LL << 40, 1LL << 40}); }, "overflows");
}

TEST_CASE("a difference is found and placed") {
  CHECK(mismatch(literal("float32[2] [1000,nan]"), "float32[2] [1000.05,nan]") == "");
  CHECK(mismatch(literal("float32[1,2] [1,2]"), "float32[1,2] [1,2.5]") ==
        "element [0, 1] is 2, not 2.5");
  CHECK(mismatch(literal("float32[] nan"), "float32[] 0") != "");
  CHECK(mismatch(literal("float32[] 3e38"), "float32[] inf") != "");
  CHECK(mismatch(literal("int64[] 9007199254740993"), "int64[] 9007199254740992") != "");
  CHECK(mismatch(literal("int32[] 1"), "int64[] 1") == "the type is int32[], not int64[]");
}

}
