#include <cmath>

#include "c_support.hpp"

namespace kiln::test {
namespace {

std::string pair_text(const kiln_pair& pair) { return std::string(pair.name) + '=' + pair.value; }

void add_source(OwnedSource& source, const char* name, const char* text) {
  REQUIRE_OK(kiln_source_create(&source.handle));
  REQUIRE_OK(kiln_source_add_string(source, name, text));
}

/// Checks that the program's first kernel does what the rig's does.
void check_adds(const Rig& rig, const kiln_program* program) {
  OwnedKernel add;
  REQUIRE_OK(kiln_program_kernel_by_id(program, 0, &add.handle));
  const int before = read_ints(rig.a)[3];
  REQUIRE_OK(Rig::launch(rig.queue, add, rig.a, 5));
  CHECK(read_ints(rig.a)[3] == before + 5);
}

}  // namespace

TEST_CASE("a source from C tells what it was given") {
  const TempFolder folder;
  const std::string file = folder / "piece.cl";
  write_file(file, "\n");
  OwnedSource source;
  OwnedSource copy;
  REQUIRE_OK(kiln_source_create(&source.handle));
  REQUIRE_OK(kiln_source_add_file(source, file.c_str()));
  REQUIRE_OK(kiln_source_copy(source, &copy.handle));
  REQUIRE_OK(kiln_source_add_bytes(source, "bytes", "a\0b", 3));
  REQUIRE_OK(kiln_source_add_header(source, "h.h", "text"));
  REQUIRE_OK(kiln_source_add_define_float(source, "A", 0.1F));
  REQUIRE_OK(kiln_source_add_define_double(source, "B", 2));
  REQUIRE_OK(kiln_source_add_include_folder(source, "headers"));
  REQUIRE_OK(kiln_source_add_option(source, "-w"));
  REQUIRE_OK(kiln_source_add_name_expression(source, "f<1>"));
  REQUIRE_OK(kiln_source_set_debug(source, 1));
  REQUIRE_OK(kiln_source_set_name(source, "named"));
  REQUIRE_OK(kiln_source_set_language(source, "cu"));
  REQUIRE_OK(kiln_source_set_checks(source, KILN_CHECKS_BOUNDS));
  Freed<kiln_source_info> info;
  REQUIRE_OK(kiln_source_describe(source, &info.handle));
  CHECK(Texts{info->name, info->language} == Texts{"named", "cu"});
  REQUIRE((info->piece_count == 2 && info->headers.count == 1 && info->defines.count == 2));
  CHECK((info->pieces[0].name == file && info->pieces[0].is_file && !info->pieces[1].is_file));
  CHECK(std::string(info->pieces[1].text.data, info->pieces[1].text.size) ==
        std::string("a\0b", 3));
  CHECK(pair_text(info->headers.items[0]) == "h.h=text");
  CHECK(pair_text(info->defines.items[0]) + pair_text(info->defines.items[1]) == "A=0.1fB=2.0");
  CHECK(texts(info->include_folders) == Texts{"headers"});
  CHECK(texts(info->options).at(0) == "-w");
  CHECK(texts(info->name_expressions) == Texts{"f<1>"});
  CHECK((info->debug && info->checks == KILN_CHECKS_BOUNDS));
  Freed<kiln_strings> files;
  REQUIRE_OK(kiln_source_files(copy, &files.handle));
  CHECK(texts(*files.handle) == Texts{file});
}

TEST_CASE("the C API gives parameters' kinds, sizes and declarations") {
  for_each_rig([](Rig& rig, const Device&) {
    OwnedSource source;
    OwnedProgram program;
    OwnedKernel kernel;
    add_source(source, "cells.cl", R"(
      typedef struct { int id; float2 at[3]; } Cell;
      __attribute__((reqd_work_group_size(2, 1, 1)))
      kernel void ids(const global Cell* cells, local int* room, float3 by, global int* out) {
        local int fixed[8];
        size_t i = get_local_id(0);
        room[i] = fixed[i] = by.z + (by.x > 5 ? cells[i].id : i);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = room[1 - i] + fixed[1 - i];
      })");
    REQUIRE_OK(kiln_source_add_option(source, "-cl-kernel-arg-info"));
    REQUIRE_OK(kiln_source_set_debug(source, 1));
    REQUIRE_OK(kiln_program_build(rig.device, source, &program.handle));
    REQUIRE_OK(kiln_program_kernel_by_id(program, 0, &kernel.handle));
    CHECK(result_of<const char*>(kiln_program_name, program) == std::string("cells"));
    const auto parameter = [&](size_t index) {
      return result_of<kiln_parameter>(kiln_kernel_parameter, kernel, index);
    };
    CHECK((parameter(0).kind == KILN_PARAMETER_BUFFER && parameter(0).type.size == 32));
    CHECK(parameter(1).kind == KILN_PARAMETER_LOCAL);
    const kiln_parameter by = parameter(2);
    CHECK(Texts{by.name, by.type_name} == Texts{"by", "float3"});
    CHECK((by.kind == KILN_PARAMETER_VALUE && by.type.scalar == KILN_F32 && by.type.lanes == 3 &&
           by.type.size == 16));
    Freed<kiln_struct_fields> fields;
    REQUIRE_OK(kiln_kernel_fields(kernel, 0, &fields.handle));
    REQUIRE(fields->count == 2);
    const kiln_struct_field& at = fields->items[1];
    CHECK((at.name == std::string("at") && at.type.lanes == 2 && at.offset == 8 && at.count == 3 &&
           at.depth == 0));
    std::array<uint32_t, 3> size{};
    REQUIRE_OK(kiln_kernel_required_group_size(kernel, size.data()));
    CHECK(size == std::array<uint32_t, 3>{2, 1, 1});
    REQUIRE_OK(kiln_kernel_required_group_size(rig.add, size.data()));
    CHECK(size[0] == 0);
    CHECK(result_of<uint64_t>(kiln_kernel_local_memory, kernel) >= 8);
    CHECK(text_of(kiln_kernel_declared_type, kernel, 0) == "Cell*");
    CHECK(result_of<int>(kiln_kernel_has_qualifier, kernel, 0, KILN_QUALIFIER_CONST) == 1);
    CHECK(result_of<int>(kiln_kernel_has_qualifier, kernel, 0, KILN_QUALIFIER_VOLATILE) == 0);
    CHECK_CONTAINS(text_of(kiln_kernel_attributes, kernel), "reqd_work_group_size(2,1,1)");
    uint64_t bytes = 0;
    REQUIRE_OK(kiln_kernel_private_memory(kernel, &bytes));
    CHECK(kiln_kernel_private_memory(rig.add, &bytes) == KILN_UNSUPPORTED);

    const float lanes[] = {1, 2, 3, 0};
    const kiln_range range{.dimensions = 1, .global = {2}};
    kiln_argument arguments[] = {kiln_argument_null(), kiln_argument_local_array(KILN_F32, 2),
                                 kiln_argument_value(KILN_F32, 4, lanes),
                                 kiln_argument_buffer(rig.b)};
    CHECK(kiln_queue_launch(rig.queue, kernel, &range, arguments, 4) == KILN_INVALID_ARGUMENT);
    OwnedBuffer cells;
    REQUIRE_OK(kiln_buffer_zeros(rig.device, KILN_BYTE, 64, &cells.handle));
    arguments[0] = kiln_argument_buffer(cells);
    arguments[1] = kiln_argument_local_array(KILN_I32, 2);
    REQUIRE_OK(kiln_queue_launch(rig.queue, kernel, &range, arguments, 4));
    CHECK(read_ints(rig.b) == std::vector{8, 6, 0, 0});
  });
}

TEST_CASE("the C API builds in the background") {
  for_each_rig([](Rig& rig, const Device&) {
    OwnedSource broken;
    add_source(broken, "broken.cl", "kernel void k() { no_such_name; }");
    Owned<kiln_build, kiln_build_release> good;
    Owned<kiln_build, kiln_build_release> bad;
    OwnedProgram program;
    REQUIRE_OK(kiln_build_start(rig.device, rig.source, &good.handle));
    REQUIRE_OK(kiln_build_start(rig.device, broken, &bad.handle));
    CHECK(result_of<int>(kiln_build_done, bad, INFINITY) == 1);
    for (int time = 0; time < 2; ++time) {
      CHECK(kiln_build_wait(bad, &program.handle) == KILN_BUILD_FAILED);
      CHECK_CONTAINS(kiln_last_error(), "no_such_name");
    }
    REQUIRE_OK(kiln_build_wait(good, &program.handle));
    check_adds(rig, program);

    const kiln_source* sources[] = {rig.source, rig.source, broken};
    kiln_program* programs[] = {program, program, program};
    CHECK(kiln_program_build_all(rig.device, sources, 3, programs) == KILN_BUILD_FAILED);
    CHECK(programs[0] == nullptr);
    REQUIRE_OK(kiln_program_build_all(rig.device, sources, 2, programs));
    check_adds(rig, programs[1]);
    for (kiln_program* built : programs) kiln_program_release(built);
  });
}

TEST_CASE("the C API links units") {
  for_each_rig([](Rig& rig, const Device& known) {
    if (known.info().backend == "opencl") return skip("the opencl backend does not link units");
    OwnedSource caller;
    OwnedSource callee;
    OwnedSource whole;
    OwnedProgram program;
    add_source(caller, "caller.cl",
               "int sum(int, int); kernel void add(global int* data, int n) { data += "
               "get_global_id(0); *data = sum(*data, n); }");
    add_source(callee, "callee.cl", "#warning a unit\nint sum(int a, int b) { return a PLUS b; }");
    REQUIRE_OK(kiln_source_add_define(callee, "PLUS", "+"));
    REQUIRE_OK(kiln_source_self_contained(rig.device, callee, &whole.handle));
    CHECK_CONTAINS(text_of(kiln_source_check_unit, rig.device, whole), "a unit");
    const kiln_source* units[] = {caller, whole};
    REQUIRE_OK(kiln_program_link(rig.device, units, 2, &program.handle));
    check_adds(rig, program);
  });
}

TEST_CASE("the C API makes, saves and loads bundles, and builds for targets") {
  for_each_rig([](Rig& rig, const Device& known) {
    const TempFolder folder;
    const std::string file = folder / "rig.kiln";
    OwnedBundle made;
    OwnedBundle copy;
    OwnedBundle loaded;
    OwnedBundle decoded;
    Freed<kiln_bytes> bytes;
    Freed<kiln_bundled_programs> programs;
    REQUIRE_OK(kiln_bundle_create(&made.handle));
    REQUIRE_OK(kiln_bundle_add(made, rig.source, rig.device));
    REQUIRE_OK(kiln_bundle_copy(made, &copy.handle));
    REQUIRE_OK(kiln_source_add_define(rig.source, "TIMES", "1"));
    REQUIRE_OK(kiln_bundle_add_for_target(made, rig.source, known.info().selector.c_str()));
    REQUIRE_OK(kiln_bundle_save(made, file.c_str()));
    REQUIRE_OK(kiln_bundle_load(file.c_str(), &loaded.handle));
    REQUIRE_OK(kiln_bundle_bytes(loaded, &bytes.handle));
    CHECK(kiln_bundle_from_bytes(bytes->data, bytes->size - 1, &decoded.handle) == KILN_BAD_FORMAT);
    REQUIRE_OK(kiln_bundle_from_bytes(bytes->data, bytes->size, &decoded.handle));
    REQUIRE_OK(kiln_bundle_programs(decoded, &programs.handle));
    REQUIRE(programs->count == 2);
    const kiln_bundled_program& listed = programs->items[1];
    CHECK(Texts{listed.name, listed.language} == Texts{"rig", "cl"});
    CHECK(texts(listed.kernels) == Texts{"add"});
    CHECK(texts(listed.targets).at(0).starts_with(known.info().backend));
    REQUIRE(listed.defines.count == 1);
    OwnedProgram by_name;
    OwnedProgram by_source;
    CHECK(kiln_bundle_build(copy, rig.device, rig.source, &by_source.handle) == KILN_NOT_FOUND);
    REQUIRE_OK(kiln_bundle_build(decoded, rig.device, rig.source, &by_source.handle));
    REQUIRE_OK(kiln_bundle_build_by_name(decoded, rig.device, "rig", listed.defines.items, 1,
                                         &by_name.handle));
    CHECK(result_of<kiln_origin>(kiln_program_origin, by_source) == KILN_ORIGIN_BUNDLE);
    CHECK(result_of<kiln_origin>(kiln_program_origin, by_name) == KILN_ORIGIN_MEMORY);
    check_adds(rig, by_name);

    Freed<kiln_target_program> built;
    CHECK(kiln_target_program_build(rig.source, known.info().selector.c_str(), &built.handle) ==
          KILN_NOT_FOUND);
    if (known.info().backend != "spirv") return;
    REQUIRE_OK(kiln_target_program_build(rig.source, "spirv", &built.handle));
    CHECK(built->name == std::string("rig"));
    CHECK_CONTAINS(built->target, "spirv");
    REQUIRE((built->kernel_count == 1 && built->kernels[0].parameter_count == 2));
    CHECK(Texts{built->kernels[0].name, built->kernels[0].parameters[1].name} ==
          Texts{"add", "amount"});
    CHECK_CONTAINS(built->kernels[0].code.data, "OpEntryPoint");
  });
}

TEST_CASE("the C API sets, lists, verifies and empties the cache") {
  CHECK(result_of<uint64_t>(kiln_parse_byte_size, "1.5K") == 1536);
  for_each_rig([](Rig& rig, const Device&) {
    const TempFolder scratch;
    const std::string folder = scratch / "cache";
    Freed<kiln_cache_options> usual;
    REQUIRE_OK(kiln_cache_options_from_environment(&usual.handle));
    const Owned<kiln_cache_options, kiln_cache_set_options> put_back{usual.handle};
    kiln_cache_options changed = *usual.handle;
    changed.folder = folder.c_str();
    changed.max_wait_milliseconds = 1234;
    Freed<kiln_cache_options> now;
    REQUIRE_OK(kiln_cache_set_options(&changed));
    REQUIRE_OK(kiln_cache_get_options(&now.handle));
    CHECK((now->folder == folder && now->max_wait_milliseconds == 1234 &&
           now->max_bytes == usual->max_bytes));

    OwnedProgram program;
    Freed<kiln_strings> lines;
    REQUIRE_OK(kiln_device_clear_memory_cache(rig.device));
    REQUIRE_OK(kiln_program_build(rig.device, rig.source, &program.handle));
    CHECK(result_of<kiln_origin>(kiln_program_origin, program) == KILN_ORIGIN_COMPILED);
    REQUIRE_OK(kiln_program_explanation(program, &lines.handle));
    CHECK(lines->count > 0);
    CHECK(result_of<kiln_cache_stats>(kiln_cache_get_stats).programs == 1);
    CHECK(result_of<kiln_cache_stats>(kiln_cache_prune, nullptr).entries == 0);

    Freed<kiln_cache_entries> entries;
    Freed<kiln_cache_entries> damaged;
    REQUIRE_OK(kiln_cache_list(&entries.handle));
    const std::span all(entries->items, entries->count);
    const auto entry = std::ranges::find(all, KILN_CACHE_PROGRAM, &kiln_cache_entry::kind);
    REQUIRE((entry != all.end()));
    CHECK(Texts{entry->name, entry->damage} == Texts{"rig", ""});
    CHECK(entry->last_used > 1e9);
    write_file(entry->file, read_file(entry->file).substr(0, entry->bytes / 2));
    REQUIRE_OK(kiln_cache_verify(0, &damaged.handle));
    REQUIRE((damaged->count == 1 && damaged->checked == all.size()));
    CHECK(damaged->items[0].key == std::string(entry->key));
    CHECK(result_of<kiln_cache_stats>(kiln_cache_clear, 0).entries == all.size());
  });
}

}  // namespace kiln::test
