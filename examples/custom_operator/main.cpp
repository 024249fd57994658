// to_acme MODEL.graft OUT.circle
#include <graft/circle.hpp>

#include "swiglu.hpp"

#include <graft/tensor.hpp>
#include <iostream>

int main(int count, char** words) {
  if (count != 3) {
    std::cerr << "usage: to_acme MODEL.graft OUT.circle\n";
    return 2;
  }
  try {
    acme::acme_compiler{}.compile(graft::tensor::read_module(words[1]), words[2]);
  } catch (const graft::error& cause) {
    std::cerr << cause.what() << '\n';
    return 1;
  }
}
