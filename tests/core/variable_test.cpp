#include <kiln/kiln.h>

#include "plain.hpp"

namespace kiln::test {
namespace {

constexpr const char* with_table = "table out[0] = 0";

Source table_source() { return Source::string(with_table, "table.cu"); }

}  // namespace

TEST_CASE("every way of building gives a program variables of its own") {
  const Device device = mock_device();
  std::vector<Program> programs = device.build_all(std::vector(4, table_source()));
  programs.push_back(device.build(table_source()));
  programs.push_back(device.find_cached(table_source()).value());
  device.clear_memory_cache();
  for (int again = 0; again < 2; ++again)
    programs.push_back(device.find_cached(table_source()).value());
  for (const Program& program : programs) {
    CHECK(program.variable<int>("table").read() == std::vector{1, 2});
    program.variable<int>("table").fill(9);
    CHECK(Program(program).variable<int>("table").read() == std::vector{9, 9});
  }
}

TEST_CASE("a variable is checked as a buffer is, and never enters the pool") {
  const Device device = mock_device();
  const Program program = device.build(table_source());
  CHECK(program.variable("table").type() == type_of<int>);
  CHECK(program.variable("table").same_allocation(program.variable("table")));
  CHECK(program.variable<std::array<int, 2>>("table").size() == 1);
  CHECK(program.variable<std::byte>("table").size() == 8);
  CHECK_CONTAINS(
      error_of([&] { static_cast<void>(program.variable<std::array<int, 4>>("table")); }).what(),
      "whole number");
  CHECK_CONTAINS(error_of([&] { static_cast<void>(program.variable<unsigned>("table")); }).what(),
                 "holds int");
  CHECK(device.pool_stats().peak_bytes == 0);
  CHECK(device.pool_stats().held_bytes == 0);
}

TEST_CASE("the C API gives variables, which outlive every other handle") {
  mock_device();
  kiln_device* device = nullptr;
  kiln_source* source = nullptr;
  kiln_program* program = nullptr;
  kiln_buffer* table = nullptr;
  const char* name = nullptr;
  REQUIRE(kiln_device_open("mock", &device) == KILN_OK);
  REQUIRE(kiln_source_create(&source) == KILN_OK);
  REQUIRE(kiln_source_add_string(source, "table.cu", with_table) == KILN_OK);
  REQUIRE(kiln_program_build(device, source, &program) == KILN_OK);
  CHECK(kiln_program_variable_name(program, 1, &name) == KILN_NOT_FOUND);
  REQUIRE(kiln_program_variable_name(program, 0, &name) == KILN_OK);
  CHECK(kiln_program_variable(program, name, KILN_F32, &table) == KILN_INVALID_ARGUMENT);
  REQUIRE(kiln_program_variable(program, name, KILN_I32, &table) == KILN_OK);
  kiln_type_info type{};
  CHECK(kiln_program_variable_type(program, name, &type) == KILN_OK);
  CHECK(type.scalar == KILN_I32);
  kiln_program_release(program);
  kiln_source_release(source);
  kiln_device_release(device);
  int second = 0;
  CHECK(kiln_buffer_read(table, 1, 1, &second) == KILN_OK);
  CHECK(second == 2);
  kiln_buffer_release(table);
}

}  // namespace kiln::test
