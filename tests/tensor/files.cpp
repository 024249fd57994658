#include "literals.hpp"
#include "scratch_folder.hpp"

namespace graft::tensor::test {
namespace {

using namespace std::string_literals;

array npy_of(char version, const std::string& header, const std::string& data) {
  const std::string length =
      static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0');
  const std::string text = "\x93NUMPY"s + version + '\0' + length + header + data;
  return parse_npy(mapped_file(std::vector(bytes_of(text).begin(), bytes_of(text).end())));
}

std::string npy_header(std::string_view code, std::string_view shape, bool fortran = false) {
  return message("{'descr': '", code, "', 'fortran_order': ", fortran ? "True" : "False",
                 ", 'shape': ", shape, ", }\n");
}

} // namespace

TEST_CASE("every dtype goes through .npy and .graft files unchanged") {
  const scratch_folder folder;
  std::mt19937_64 random(1);
  for (std::size_t i = 0; i < dtype_count; ++i)
    for (const dimensions& shape : {dimensions{}, {0, 3}, {2, 3}, {9, 7}}) {
      const array sample = domain::sample({static_cast<dtype>(i), shape}, random);
      const array data = sample.rank() == 2 ? sample.permuted({1, 0}) : sample;
      write_npy(data, folder.path / "a.npy");
      CHECK(same_contents(read_npy(folder.path / "a.npy"), data));

      tensor_graph g;
      g.output("y", make_constant(g, data));
      write_module(tensor_module(g), folder.path / "a.graft");
      CHECK(same_contents(interpreter(read_module(folder.path / "a.graft")).run({})[0], data));
    }
}

TEST_CASE(".npy files are read in any version, order and byte order") {
  for (const char version : {'\1', '\2', '\3'})
    CHECK(mismatch(npy_of(version, npy_header("<i2", "(2,)"), "\1\0\0\1"s), "int16[2] [1,256]") ==
          "");
  CHECK(mismatch(npy_of(1, npy_header(">i2", "(2,)"), "\1\0\0\1"s), "int16[2] [256,1]") == "");
  CHECK(mismatch(npy_of(1, npy_header("|u1", "(2, 3)", true), "\1\2\3\4\5\6"),
                 "uint8[2,3] [1,3,5,2,4,6]") == "");
}

TEST_CASE("an empty array is copied without overflow, however long its other axes are") {
  const array empty = npy_of(1, npy_header(">f4", "(2147483648, 67108864, 0)", true), "");
  CHECK(empty.copy().shape() == int_list{2147483648, 67108864, 0});
  CHECK(empty.permuted({2, 0, 1}).to(dtype::float64).size() == 0);
}

TEST_CASE("a broken .npy file is refused") {
  check_refused([] { parse_npy(mapped_file()); }, "not a .npy file");
  check_refused([] { npy_of(4, npy_header("<f4", "()"), "1234"); }, "version 4");
  check_refused([] { npy_of(1, npy_header("<c8", "()"), "12345678"); }, "'<c8' is not supported");
  check_refused([] { npy_of(1, npy_header("<f4", "(2,)"), "1234"); }, "outside its storage");
  check_refused([] { npy_of(1, npy_header("<f4", "(-1,)"), "1234"); }, "negative size");
  check_refused([] { npy_of(1, npy_header("<f4", "(x,)"), "1234"); }, "cannot be read");
  check_refused([] { npy_of(1, "{'descr': '<f4'}", "1234"); }, "lacks 'shape'");
  check_refused([] { npy_of(1, "{'descr': '<f4', 'fortran_order': 1, 'shape': ()}", "1234"); },
                "neither True nor False");
}

TEST_CASE("a .graft file of version 1 still runs") {
  interpreter machine(read_module("tests/tensor/version_1.graft"));
  CHECK(mismatch(machine.run({literal("int64[2] [39,3]")})[0], "float32[2] [19.5,1.5]") == "");
  CHECK(mismatch(machine.run({literal("int64[1] [2]")})[0], "float32[1] [2]") == "");
}

TEST_CASE("a constant that does not suit its type is refused") {
  check_refused([] { literal("int8[2] [1,300]"); }, "300 is not in the range of int8");
  check_refused([] { literal("float32[3] [1,2]"); }, "2 elements do not make the shape [3]");
  check_refused([] { literal("float32[2] #0\n#0 3 AAAA\n"); }, "the blob has 3 bytes");
  check_refused([] { literal("float32[n] 0"); }, "no 'let' defines n");
}

TEST_CASE("the weights of a text have different hashes, or finding one would compare all") {
  const auto hash_of = [](text_reader& in) { return lazy_array::parse(in).hash(); };
  text_reader in("int8[3] #0 int8[3] #1 int8[3] #0\n#0 3 AAAA\n#1 3 AAAB\n");
  const std::uint64_t first = hash_of(in);
  CHECK(hash_of(in) != first);
  CHECK(hash_of(in) == first);
}

TEST_CASE("line ends, tabs and blank lines do not matter in sizes, definitions and blobs") {
  const std::string plain = "let n = 1..8\n"
                            "%x = input : int8[ n // 2 + 1 , 3 ]\n"
                            "%w = constant() {data=int8[3] #0}\n"
                            "%y = add(%x, %w)\n"
                            "output %y\n"
                            "function other {\n}\n"
                            "#0 3 //8B\n";
  const std::string wanted = to_text(parse_module(plain));
  CHECK(wanted.find("int8[3] [-1,-1,1]") != std::string::npos);
  for (const char* line_end : {"\r\n", "\t// remark\r\n\r\n\t", " \t\n \n "}) {
    std::string text = "\xef\xbb\xbf";
    for (const char c : plain)
      text += c == '\n' ? line_end : std::string(1, c == ' ' ? '\t' : c);
    CHECK(to_text(parse_module(text)) == wanted);
  }
}

TEST_CASE("a typo in a size or in a range gets its line and column") {
  check_refused([] { parse_module("\n%x = input : float32[2,3 +]"); },
                "line 2, column 27: expected a number or a name");
  check_refused([] { parse_module("let n = 1.8\n%x = input : float32[n]"); },
                "line 1, column 10: expected ..");
}

}
