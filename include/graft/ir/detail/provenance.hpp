// What a node hands on to the nodes that replace it.
#pragma once
#include <graft/ir/origin.hpp>
#include <graft/support/hash.hpp>

#include <algorithm>
#include <vector>

namespace graft::inline v0::detail {

struct provenance {
  origin from = {};
  std::uintptr_t host_handle = 0;
  /// The rules that apply only once at a place, and have applied here.
  std::vector<std::string> applied_once = {};

  bool names_a_place() const { return !from.empty() || host_handle != 0; }

  bool is_marked(std::string_view rule) const {
    return std::find(applied_once.begin(), applied_once.end(), rule) != applied_once.end();
  }

  void mark(std::string_view rule) {
    if (!is_marked(rule))
      applied_once.emplace_back(rule);
  }

  std::uint64_t hash() const {
    return hash_combine(hash_combine(hash_text(from.module_path), hash_text(from.source)),
                        hash_combine(host_handle, applied_once.size()));
  }

  friend bool operator==(const provenance&, const provenance&) = default;
};

}
