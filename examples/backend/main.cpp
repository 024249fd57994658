// to_c MODEL.graft OUT.c
#include <graft/passes.hpp>

#include "c_backend.hpp"

#include <graft/tensor.hpp>
#include <iostream>

int main(int count, char** words) {
  if (count != 3) {
    std::cerr << "usage: to_c MODEL.graft OUT.c\n";
    return 2;
  }
  try {
    using namespace tiny;
    compiler<default_pipeline, c_backend>{}.compile(read_module(words[1]), words[2]);
  } catch (const graft::error& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
  }
}
