#include <kiln/target.hpp>

#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

kiln_target_kernel target_kernel(Arena& arena, const kiln::TargetProgram& program, size_t id) {
  const std::vector<kiln::Parameter>& parameters = program.parameters(id);
  return {program.kernel_name(id).c_str(),
          arena.array(parameters, [](const kiln::Parameter& one) { return to_c(one); }),
          parameters.size(), program.local_memory(id), arena.bytes(program.code(id))};
}

}  // namespace

kiln_status kiln_bundle_create(kiln_bundle** bundle) {
  return giving(bundle, [&] { return make<kiln_bundle>(); });
}

kiln_status kiln_bundle_load(const char* file, kiln_bundle** bundle) {
  return giving(bundle, [&] { return make<kiln_bundle>(kiln::Bundle::load(KILN_REQUIRED(file))); });
}

kiln_status kiln_bundle_from_bytes(const void* bytes, size_t size, kiln_bundle** bundle) {
  return giving(bundle, [&] {
    const std::string_view all(static_cast<const char*>(KILN_REQUIRED(bytes)), size);
    return make<kiln_bundle>(kiln::Bundle::from_bytes(all));
  });
}

kiln_status kiln_bundle_copy(const kiln_bundle* bundle, kiln_bundle** copy) {
  return giving(copy, [&] { return make<kiln_bundle>(KILN_REQUIRED(bundle)->bundle); });
}

kiln_status kiln_bundle_add(kiln_bundle* bundle, const kiln_source* source,
                            const kiln_device* device) {
  return guarded([&] {
    KILN_REQUIRED(bundle)->bundle.add(KILN_REQUIRED(source)->source, KILN_REQUIRED(device)->device);
  });
}

kiln_status kiln_bundle_add_for_target(kiln_bundle* bundle, const kiln_source* source,
                                       const char* target) {
  return guarded([&] {
    KILN_REQUIRED(bundle)->bundle.add(KILN_REQUIRED(source)->source, KILN_REQUIRED(target));
  });
}

kiln_status kiln_bundle_bytes(const kiln_bundle* bundle, kiln_bytes** bytes) {
  return handing_over(
      bytes, [&](Arena& arena) { return arena.bytes(KILN_REQUIRED(bundle)->bundle.bytes()); });
}

kiln_status kiln_bundle_save(const kiln_bundle* bundle, const char* file) {
  return guarded([&] { KILN_REQUIRED(bundle)->bundle.save(KILN_REQUIRED(file)); });
}

kiln_status kiln_bundle_programs(const kiln_bundle* bundle, kiln_bundled_programs** programs) {
  return handing_over(programs, [&](Arena& arena) {
    const std::vector<kiln::BundledProgram> all = KILN_REQUIRED(bundle)->bundle.programs();
    const auto program_to_c = [&](const kiln::BundledProgram& program) {
      return kiln_bundled_program{arena.text(program.name), arena.text(program.language),
                                  arena.pairs(program.defines), arena.strings(program.targets),
                                  arena.strings(program.kernels)};
    };
    return kiln_bundled_programs{arena.array(all, program_to_c), all.size()};
  });
}

kiln_status kiln_bundle_build(const kiln_bundle* bundle, const kiln_device* device,
                              const kiln_source* source, kiln_program** program) {
  return giving(program, [&] {
    return make<kiln_program>(KILN_REQUIRED(bundle)->bundle.build(KILN_REQUIRED(device)->device,
                                                                  KILN_REQUIRED(source)->source));
  });
}

kiln_status kiln_bundle_build_by_name(const kiln_bundle* bundle, const kiln_device* device,
                                      const char* name, const kiln_pair* defines,
                                      size_t define_count, kiln_program** program) {
  return giving(program, [&] {
    return make<kiln_program>(KILN_REQUIRED(bundle)->bundle.build(
        KILN_REQUIRED(device)->device, KILN_REQUIRED(name), pairs_from_c(defines, define_count)));
  });
}

void kiln_bundle_release(kiln_bundle* bundle) { release(bundle); }

kiln_status kiln_target_program_build(const kiln_source* source, const char* target,
                                      kiln_target_program** program) {
  return handing_over(program, [&](Arena& arena) {
    const kiln::Source& wanted = KILN_REQUIRED(source)->source;
    const auto& built = *arena.keep(kiln::TargetProgram::build(wanted, KILN_REQUIRED(target)));
    if (!built) {
      throw kiln::Error(
          kiln::ErrorCode::not_found,
          fmt::format(
              "'{}' selects a device and names no target; open it and use kiln_program_build",
              target));
    }
    auto& kernels = *arena.keep(std::vector<kiln_target_kernel>(built->kernel_count()));
    for (size_t id = 0; id < kernels.size(); ++id) kernels[id] = target_kernel(arena, *built, id);
    return kiln_target_program{.name = built->name().c_str(),
                               .target = built->target().c_str(),
                               .origin = static_cast<kiln_origin>(built->origin()),
                               .log = built->log().c_str(),
                               .explanation = arena.strings(built->explanation()),
                               .variable_names = arena.strings(built->variable_names()),
                               .kernels = kernels.data(),
                               .kernel_count = kernels.size()};
  });
}
