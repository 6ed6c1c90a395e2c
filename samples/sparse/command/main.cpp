#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace kiln::sparse::command;
  kiln::support::Command program(
      "kiln-sparse", "Describes, multiplies, solves and converts sparse matrices and tensors.");
  add_info(program);
  add_products(program);
  add_solve(program);
  add_convert(program);
  return program.run(argc, argv);
}
