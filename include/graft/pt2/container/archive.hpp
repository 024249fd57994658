// The three layouts of a .pt2 file, and the files that are mistaken for one.
#pragma once
#include <graft/pt2/container/saved_file.hpp>
#include <graft/pt2/container/tensor_meta.hpp>

#include <memory>

namespace graft::inline v0::pt2::detail {

/// Says what a file is that is not a zip.
[[noreturn]] inline void refuse_foreign_file(std::string_view bytes) {
  struct signature {
    std::size_t offset;
    std::string_view magic, meaning;
  };
  constexpr auto signatures = std::to_array<signature>({
      {0, "version https://git-lfs", "a Git LFS pointer; fetch the model with `git lfs pull`"},
      {0, "/annex/objects/", "a git-annex pointer; fetch the model with `git annex get`"},
      {0, "\x80\x02", "a pickle, as an old torch.save wrote"},
      {0, "\x80\x04", "a pickle"},
      {0, "\x80\x05", "a pickle"},
      {0, "\x1f\x8b", "compressed with gzip"},
      {0, "\x93NUMPY", "a NumPy array"},
      {0, "GGUF", "a GGUF model"},
      {0, "<!DOCTYPE", "a web page"},
      {0, "<!doctype", "a web page"},
      {0, "<html", "a web page"},
      {4, "TFL3", "a TFLite model"},
      {4, "CIR0", "a Circle model"},
      {4, "ET12", "an ExecuTorch program"},
      {8, "{\"", "a safetensors file, with weights but no program"},
  });
  if (bytes.empty())
    fail("the file is empty");
  if (std::string_view("PK\3\4").starts_with(bytes))
    fail("the file is truncated after ", bytes.size(), " bytes");
  for (const auto& [offset, magic, meaning] : signatures)
    if (offset < bytes.size() && bytes.substr(offset).starts_with(magic))
      fail("this is not a .pt2 archive: it is ", meaning);
  fail("this is not a .pt2 archive: it is not a zip file, as torch.export.save writes");
}

/// Says what a zip is that holds no exported program.
[[noreturn]] inline void refuse_foreign_zip(const zip_file& zip) {
  constexpr std::string_view advice = "; write one with torch.export.export and torch.export.save";
  if (folder_of(zip, "constants.pkl"))
    fail("this is a TorchScript module, not an exported program", advice);
  if (folder_of(zip, "data.pkl"))
    fail("this is a checkpoint from torch.save, not an exported program", advice);
  for (const auto& [name, entry] : zip.entries()) {
    if (name.find("data/aotinductor/") != std::string_view::npos)
      fail("this is a package compiled by AOTInductor, with no exported program", advice);
    if (name.ends_with(".pt2"))
      fail("this is a zip file around ", name, "; unpack it first");
  }
  fail("this zip file holds no exported program", advice);
}

/// A method's parameters and buffers, or its constants: a pickled dictionary up to torch 2.8, and
/// raw storages that a JSON file describes since.
class tensor_store {
public:
  tensor_store(zip_file& zip, std::string folder, const std::string& config,
               const std::string& pickle)
      : zip_(&zip), folder_(std::move(folder)) {
    if (zip.contains(folder_ + config)) {
      config_ = std::make_unique<json_document>(zip.open(folder_ + config).text(), config);
      for (const json entry : config_->root()["config"])
        entries_.emplace(entry.key(), entry);
    } else if (zip.contains(folder_ + pickle)) {
      if (mapped_file file = zip.open(folder_ + pickle); file.size() > 0)
        pickled_ = std::make_unique<saved_file>(std::move(file), zip_);
    }
  }

  std::optional<stored_tensor> find(std::string_view name, const inner_path& path = {}) const {
    if (pickled_)
      return pickled_->tensor(name, path);
    const auto found = entries_.find(name);
    if (found == entries_.end())
      return std::nullopt;
    const json entry = found->second;
    mapped_file bytes = zip_->open(message(folder_, entry["path_name"].string()));
    if (entry["use_pickle"].boolean())
      return saved_file(std::move(bytes), zip_).tensor(path);
    if (!path.empty())
      fail("it is no tensor subclass, so it has no ", path.front());
    const json meta = entry["tensor_meta"];
    const torch_dtype& type = dense_dtype(meta);
    strided_layout layout = sample_layout(meta);
    layout.offset = sample_value(meta["storage_offset"]);
    return stored_tensor::of(std::move(bytes), type, std::move(layout));
  }

  /// As for `saved_file`.
  inner_path int8_parts(std::string_view name) const {
    const auto found = entries_.find(name);
    if (found == entries_.end() || !found->second["use_pickle"].boolean())
      return {};
    return saved_file(zip_->open(message(folder_, found->second["path_name"].string())), zip_)
        .int8_parts();
  }

private:
  zip_file* zip_;
  std::string folder_;
  std::unique_ptr<saved_file> pickled_;
  std::unique_ptr<json_document> config_;
  std::map<std::string_view, json> entries_;
};

class archive {
public:
  explicit archive(mapped_file file) : zip_(expect_zip(std::move(file))) {
    if (const auto flat = folder_of(zip_, flat_program)) {
      root_ = *flat;
      flat_ = true;
      methods_.emplace_back("model");
    } else if (const auto rooted = folder_of(zip_, "archive_format")) {
      root_ = *rooted;
      find_methods();
      expect_little_endian(zip_, root_);
    }
    if (methods_.empty())
      refuse_foreign_zip(zip_);
  }

  /// Sorted. A program saved alone is called "model".
  const std::vector<std::string>& methods() const { return methods_; }

  json_document program(const std::string& method) {
    const std::string name = flat_ ? std::string(flat_program) : "models/" + method + ".json";
    const mapped_file file = zip_.open(root_ + name);
    // Only the flat layout is old enough to have bare words.
    const bool needs_quotes = flat_ && file.size() <= limits::document_size;
    const std::string quoted = needs_quotes ? quote_bare_words(file.text()) : "";
    json_document document(needs_quotes ? quoted : file.text(), name);
    file.release();
    expect_known_schema(document.root()["schema_version"]);
    return document;
  }

  tensor_store weights(const std::string& method) {
    return store(method, "weights", "serialized_state_dict.pt");
  }
  tensor_store constants(const std::string& method) {
    return store(method, "constants", "serialized_constants.pt");
  }

  /// Empty if none were saved.
  std::vector<stored_tensor> sample_inputs(const std::string& method) {
    const std::string name =
        root_ + (flat_ ? "serialized_example_inputs.pt" : "data/sample_inputs/" + method + ".pt");
    if (!zip_.contains(name) || zip_.open(name).size() == 0)
      return {};
    return saved_file(zip_.open(name), &zip_).all_tensors();
  }

  void check_checksums() { zip_.check_checksums(); }

private:
  static constexpr std::string_view flat_program = "serialized_exported_program.json";

  static mapped_file expect_zip(mapped_file file) {
    if (!zip_file::starts_like_one(file.text()))
      refuse_foreign_file(file.text());
    return file;
  }

  static void expect_known_schema(json version) {
    constexpr std::int64_t known_major = 8;
    const std::int64_t major =
        (version.is(json_kind::object) ? version["major"] : version).integer();
    if (major != known_major)
      fail("the archive has schema version ", major, ", which is ",
           major < known_major ? "older" : "newer", " than version ", known_major,
           ", the one that graft reads; torch 2.6 is the oldest that writes it");
  }

  void find_methods() {
    const std::string folder = root_ + "models/";
    constexpr std::string_view suffix = ".json";
    for (const auto& [name, entry] : zip_.entries())
      if (name.starts_with(folder) && name.ends_with(suffix) && name[folder.size()] != '.')
        methods_.emplace_back(
            name.substr(folder.size(), name.size() - folder.size() - suffix.size()));
  }

  tensor_store store(const std::string& method, const char* kind, const char* flat_name) {
    return {zip_, flat_ ? root_ : message(root_, "data/", kind, '/'),
            message(method, '_', kind, "_config.json"), flat_ ? flat_name : method + ".pt"};
  }

  zip_file zip_;
  std::string root_;
  bool flat_ = false;
  std::vector<std::string> methods_;
};

}
