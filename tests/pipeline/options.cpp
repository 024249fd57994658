#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace option_tests {

template <class T> struct limit {
  T most = 1;
};

struct first {
  struct options {
    int level = 1;
  };
};

struct second {
  struct options {
    int level = 2;
  };
};

namespace {
struct hidden {};
} // namespace

TEST_CASE("options are known by their whole type") {
  option_set all;
  all.set(limit<int>{7});
  all.set(first::options{8});
  CHECK(all.get<limit<int>>().most == 7);
  CHECK(all.get<const first::options>().level == 8);
  CHECK(all.get<limit<float>>().most == 1);
  CHECK(all.find<second::options>() == nullptr);
}

TEST_CASE("a type's key does not depend on how a compiler spells its name") {
  using detail::type_key;
  CHECK(detail::type_name<first::options>().ends_with("first::options"));
  const type_key by_gcc("graft::v0::box<long int, std::vector<int> >::options", 8);
  type_key by_clang("graft::box<long, std::vector<int>>::options", 8);
  CHECK(!may_be_same(by_gcc, by_clang));
  by_clang.compiler = -by_gcc.compiler;
  CHECK(may_be_same(by_gcc, by_clang));

  // As another shared library has it, and as another file has a type of the same name.
  const type_key shared = detail::key_of<first::options>;
  const type_key namesake = detail::key_of<hidden>;
  CHECK(may_be_same(shared, detail::key_of<first::options>));
  CHECK(!may_be_same(namesake, detail::key_of<hidden>));
}

TEST_CASE("the verifier is off by default, whatever NDEBUG says") {
  CHECK(!context<bits>{}.verify);
}

} // namespace option_tests
