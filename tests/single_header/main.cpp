// A program with one rule, built from the single header alone.
#include <graft.hpp>

int main() {}
