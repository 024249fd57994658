#include "files.hpp"

#include <graft/pt2/container/archive.hpp>

namespace pt2_test {

using namespace std::string_literals;
using namespace graft::pt2::detail;

TEST_CASE("the checksum is that of zip") {
  CHECK(crc32(file_of("123456789").bytes()) == 0xcbf43926);
  CHECK(crc32({}) == 0);
}

TEST_CASE("a stored entry is a view of the zip file") {
  const graft::mapped_file file = file_of(zip_of({{"a", "first"}, {"b/c", "second"}}));
  zip_file zip(file);
  CHECK(zip.open("b/c").text() == "second");
  CHECK(zip.open("a").text().data() == file.text().data() + file.text().find("first"));
  check_refusal("it lacks b", [&] { zip.open("b"); });
}

TEST_CASE("a zip file that is cut anywhere is refused, also right after a nested one") {
  const std::string whole = zip_of({{"inner.pt", zip_of({{"data.pkl", "x"}})}, {"last", "y"}});
  for (std::size_t length = 0; length < whole.size(); ++length)
    check_refusal("truncated", [&] { zip_file(file_of(whole.substr(0, length))); });
}

TEST_CASE("checksums find a changed byte, and a name may not come twice") {
  std::string bytes = zip_of({{"weights", "0123456789"}});
  zip_file(file_of(bytes)).check_checksums();
  bytes[bytes.find("345")] = 'x';
  check_refusal("weights is damaged", [&] { zip_file(file_of(bytes)).check_checksums(); });
  check_refusal("lists a twice", [] { zip_file(file_of(zip_of({{"a", ""}, {"a", ""}}))); });
}

TEST_CASE("deflated data must have the size that it claims") {
  const graft::mapped_file packed = file_of("\x4b\x4c\x84\x03\x00"s); // Eleven times "a".
  CHECK(inflate(packed.bytes(), 11) == std::vector<std::byte>(11, std::byte{'a'}));
  CHECK_FALSE(inflate(packed.bytes(), 10));
  CHECK_FALSE(inflate(packed.bytes(), 12));
}

TEST_CASE("a foreign file is called by its name") {
  const entries files{
      {"GGUF....", "GGUF"},
      {"....TFL3", "TFLite"},
      {"plain text", "not a zip file"},
      {zip_of({{"model.pt2", ""}}), "unpack it first"},
      {zip_of({{"notes.txt", ""}}), "no exported program"},
      {zip_of({{"m/archive_format", "pt2"}, {"m/byteorder", "big"}}), "big-endian"},
  };
  for (const auto& file : files)
    check_refusal(file.second.c_str(), [&] { archive{file_of(file.first)}; });
}

TEST_CASE("JSON keeps integers exact, and takes the bare words of torch 2.6") {
  const json_document document(
      quote_bare_words(
          R"({"big": 9223372036854775807, "low": -Infinity, "text": "NaN \" \ud83d\ude00"})"),
      "a");
  CHECK(document.root()["big"].integer() == std::numeric_limits<std::int64_t>::max());
  CHECK(document.root()["low"].floating() == -std::numeric_limits<double>::infinity());
  CHECK(document.root()["text"].string() == "NaN \" \xf0\x9f\x98\x80");
  CHECK(quote_bare_words(R"(["\\", NaN, "\" NaN", -1, Infinity, "\)") ==
        R"(["\\", "NaN", "\" NaN", -1, "Infinity", "\)");
  check_refusal("not valid JSON", [] { json_document("[NaN]", "a"); });
  check_refusal("\"big\" is not a string", [&] { document.root()["big"].string(); });
  check_refusal("\"none\" is missing", [&] { document.root()["none"]; });
}

TEST_CASE("broken or endlessly nested JSON is refused") {
  check_refusal("a.json is not valid JSON", [] { json_document("{\"a\": ", "a.json"); });
  check_refusal("nests deeper", [] { json_document(std::string(100'000, '['), "a.json"); });
}

TEST_CASE("a pickle records calls and runs nothing") {
  const std::string bytes = "\x80\x02"
                            "cos\nsystem\nX\x02\0\0\0ls\x85R."s;
  const pickle objects(bytes);
  CHECK(objects.root().callee->text == "system");
  CHECK(objects.root().arguments->items.at(0)->text == "ls");
  check_refusal("made by os.system",
                [&] { saved_file(file_of(zip_of({{"a/data.pkl", bytes}}))).tensor(); });
}

TEST_CASE("a damaged pickle is refused") {
  const entries pickles{{".", "damaged"},
                        {"h\x07.", "damaged"},
                        {"Nt.", "damaged"},
                        {"X\xff\xff\xff\x7f", "ends too soon"},
                        {"ios\nsystem\n.", "not plain data"}};
  for (const auto& bad : pickles)
    check_refusal(bad.second.c_str(), [&] { pickle{bad.first}; });
  check_refusal("without end",
                [] { saved_file(file_of(zip_of({{"a/data.pkl", "]q\1h\1a."}}))).all_tensors(); });
}

TEST_CASE("a tensor must lie in its storage") {
  const auto window = [](const strided_layout& layout) {
    return stored_tensor{file_of(std::string(40, 'x')), graft::dtype::float32, layout}.window();
  };
  CHECK(window({{2, 3}, {5, 2}, 0}).size() == 40);
  CHECK(window({{1000}, {0}, 9}).size() == 4);
  check_refusal("outside its storage", [&] { window({{2, 3}, {5, 2}, 1}); });
  check_refusal("negative", [&] { window({{2}, {-1}, 5}); });
  check_refusal("overflow", [&] { window({{1LL << 40, 1LL << 40}, {0, 0}, 0}); });
}

TEST_CASE("a small file cannot ask for much memory") {
  check_refusal("a.json holds more than the limit of 3 values",
                [] { json_document("[0, [0]]", "a.json", 3); });
  CHECK(json_document(quote_bare_words("[0, NaN]"), "a.json", 3).root().size() == 2);
  const char* seven_values = R"({"a,[": "\",{", "b": [ ], "c": [[], {"d": 1}]})";
  CHECK(json_document(seven_values, "a.json", 7).root().size() == 3);
  check_refusal("limit of 6 values", [&] { json_document(seven_values, "a.json", 6); });
  check_refusal("objects", [] { pickle{std::string(graft::limits::pickle_objects + 2, 'N')}; });

  const std::string sizes = "(" + std::string(100, '\x88') + "t";
  const auto tensor_of_sizes = [](const std::string& tuple) {
    return "ctorch._utils\n_rebuild_tensor_v2\n((Nctorch\nFloatStorage\n\x8c\x01wtQ\x89" + tuple +
           tuple + "tR";
  };
  const auto tensors_in = [](const std::string& bytes) {
    return saved_file(file_of(zip_of({{"a/data.pkl", bytes}, {"a/data/w", "1234"}}))).all_tensors();
  };
  CHECK(tensors_in(tensor_of_sizes(")") + ".").size() == 1);
  check_refusal("a rank of 100 is over the limit",
                [&] { tensors_in(tensor_of_sizes(sizes) + "."); });
  std::string repeated = "(" + tensor_of_sizes(")") + "q\1";
  for (std::size_t i = 0; i < graft::limits::sample_inputs; ++i)
    repeated += "h\1";
  check_refusal("more sample inputs than the limit", [&] { tensors_in(repeated + "t."); });
}

TEST_CASE("the zip files in an archive share its limit on inflating") {
  constexpr std::uint64_t claimed = graft::limits::inflated_size / 2 + 1;
  std::string bytes = zip_of({{"a", std::string(claimed / 1000, '\xff')}});
  const std::size_t entry = bytes.rfind("PK\1\2");
  bytes.replace(entry + 10, 2, little_endian(8, 2)); // Deflated.
  bytes.replace(entry + 24, 4, little_endian(claimed, 4));
  const zip_file outer(file_of(zip_of({})));
  check_refusal("does not inflate", [&] { zip_file(file_of(bytes), &outer).open("a"); });
  check_refusal("past the limit", [&] { zip_file(file_of(bytes), &outer).open("a"); });
}

} // namespace pt2_test
