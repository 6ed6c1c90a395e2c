#pragma once

#include <kiln/support/command_line.hpp>

// Each adds its sub-commands to `kiln-sparse`.
namespace kiln::sparse::command {

void add_info(support::Command& program);
void add_products(support::Command& program);
void add_solve(support::Command& program);
void add_convert(support::Command& program);

}  // namespace kiln::sparse::command
