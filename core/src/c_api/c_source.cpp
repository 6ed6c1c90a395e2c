#include <kiln/source_files.hpp>

#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

static_assert(static_cast<int>(kiln::Checks::all) == KILN_CHECKS_ALL);

kiln::Checks checks_from_c(kiln_checks checks) {
  return enum_from_c(checks, kiln::Checks::all, "kiln_checks");
}

}  // namespace

std::vector<kiln::Source::Pair> kiln::c_api::pairs_from_c(const kiln_pair* defines,
                                                          std::size_t count) {
  std::vector<Source::Pair> pairs;
  for (const kiln_pair& define : KILN_ARRAY(defines, count)) {
    pairs.emplace_back(KILN_REQUIRED(define.name), KILN_REQUIRED(define.value));
  }
  return pairs;
}

kiln_status kiln_checks_name(kiln_checks checks, const char** name) {
  return giving(name, [&] { return literal(to_string(checks_from_c(checks))); });
}

kiln_status kiln_source_create(kiln_source** source) {
  return giving(source, [] { return make<kiln_source>(); });
}

kiln_status kiln_source_copy(const kiln_source* source, kiln_source** copy) {
  return giving(copy, [&] { return make<kiln_source>(KILN_REQUIRED(source)->source); });
}

kiln_status kiln_source_add_file(kiln_source* source, const char* path) {
  return guarded([&] { KILN_REQUIRED(source)->source.add_file(KILN_REQUIRED(path)); });
}

kiln_status kiln_source_add_string(kiln_source* source, const char* name, const char* text) {
  return guarded(
      [&] { KILN_REQUIRED(source)->source.add_string(KILN_REQUIRED(text), KILN_REQUIRED(name)); });
}

kiln_status kiln_source_add_bytes(kiln_source* source, const char* name, const void* bytes,
                                  size_t size) {
  return guarded([&] {
    KILN_REQUIRED(source)->source.add_string({static_cast<const char*>(KILN_REQUIRED(bytes)), size},
                                             KILN_REQUIRED(name));
  });
}

kiln_status kiln_source_add_header(kiln_source* source, const char* name, const char* text) {
  return guarded(
      [&] { KILN_REQUIRED(source)->source.header(KILN_REQUIRED(name), KILN_REQUIRED(text)); });
}

kiln_status kiln_source_add_include_folder(kiln_source* source, const char* folder) {
  return guarded([&] { KILN_REQUIRED(source)->source.include_folder(KILN_REQUIRED(folder)); });
}

kiln_status kiln_source_add_define(kiln_source* source, const char* name, const char* value) {
  return guarded(
      [&] { KILN_REQUIRED(source)->source.define(KILN_REQUIRED(name), KILN_REQUIRED(value)); });
}

kiln_status kiln_source_add_define_float(kiln_source* source, const char* name, float value) {
  return guarded([&] { KILN_REQUIRED(source)->source.define(KILN_REQUIRED(name), value); });
}

kiln_status kiln_source_add_define_double(kiln_source* source, const char* name, double value) {
  return guarded([&] { KILN_REQUIRED(source)->source.define(KILN_REQUIRED(name), value); });
}

kiln_status kiln_source_add_option(kiln_source* source, const char* option) {
  return guarded([&] { KILN_REQUIRED(source)->source.option(KILN_REQUIRED(option)); });
}

kiln_status kiln_source_add_name_expression(kiln_source* source, const char* expression) {
  return guarded([&] { KILN_REQUIRED(source)->source.name_expression(KILN_REQUIRED(expression)); });
}

kiln_status kiln_source_set_checks(kiln_source* source, kiln_checks checks) {
  return guarded([&] { KILN_REQUIRED(source)->source.check(checks_from_c(checks)); });
}

kiln_status kiln_source_set_debug(kiln_source* source, int keep_lines) {
  return guarded([&] { KILN_REQUIRED(source)->source.debug(keep_lines != 0); });
}

kiln_status kiln_source_set_name(kiln_source* source, const char* name) {
  return guarded([&] { KILN_REQUIRED(source)->source.name(KILN_REQUIRED(name)); });
}

kiln_status kiln_source_set_language(kiln_source* source, const char* language) {
  return guarded([&] { KILN_REQUIRED(source)->source.language(KILN_REQUIRED(language)); });
}

kiln_status kiln_source_describe(const kiln_source* source, kiln_source_info** info) {
  return handing_over(info, [&](Arena& arena) {
    const kiln::Source& held = KILN_REQUIRED(source)->source;
    const auto piece_to_c = [&](const kiln::Source::Piece& piece) {
      return kiln_source_piece{arena.text(piece.name), arena.bytes(piece.text), piece.is_file};
    };
    return kiln_source_info{.name = arena.text(held.name()),
                            .language = arena.text(held.language()),
                            .pieces = arena.array(held.pieces(), piece_to_c),
                            .piece_count = held.pieces().size(),
                            .headers = arena.pairs(held.headers()),
                            .defines = arena.pairs(held.defines()),
                            .include_folders = arena.strings(held.include_folders()),
                            .options = arena.strings(held.options()),
                            .name_expressions = arena.strings(held.name_expressions()),
                            .debug = held.keeps_lines(),
                            .checks = static_cast<kiln_checks>(held.checks())};
  });
}

kiln_status kiln_source_files(const kiln_source* source, kiln_strings** files) {
  return handing_over(files, [&](Arena& arena) {
    return arena.strings(kiln::files_of(KILN_REQUIRED(source)->source));
  });
}

kiln_status kiln_source_self_contained(const kiln_device* device, const kiln_source* source,
                                       kiln_source** whole) {
  return giving(whole, [&] {
    return make<kiln_source>(
        kiln::self_contained(KILN_REQUIRED(device)->device, KILN_REQUIRED(source)->source));
  });
}

kiln_status kiln_source_check_unit(const kiln_device* device, const kiln_source* unit,
                                   char** warnings) {
  return handing_over(warnings, [&] {
    return kiln::check_unit(KILN_REQUIRED(device)->device, KILN_REQUIRED(unit)->source);
  });
}

void kiln_source_release(kiln_source* source) { release(source); }
