#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

static_assert(static_cast<int>(kiln::Origin::disk) == KILN_ORIGIN_DISK &&
              static_cast<int>(kiln::Origin::bundle) == KILN_ORIGIN_BUNDLE);

std::vector<kiln::Source> sources_from_c(const kiln_source* const* sources, size_t count) {
  std::vector<kiln::Source> all;
  for (const kiln_source* source : KILN_ARRAY(sources, count)) {
    all.push_back(KILN_REQUIRED(source)->source);
  }
  return all;
}

}  // namespace

kiln_status kiln_origin_name(kiln_origin origin, const char** name) {
  return giving(name, [&] {
    return literal(to_string(enum_from_c(origin, kiln::Origin::bundle, "kiln_origin")));
  });
}

kiln_status kiln_program_build(const kiln_device* device, const kiln_source* source,
                               kiln_program** program) {
  return giving(program, [&] {
    return make<kiln_program>(KILN_REQUIRED(device)->device.build(KILN_REQUIRED(source)->source));
  });
}

kiln_status kiln_program_find_cached(const kiln_device* device, const kiln_source* source,
                                     kiln_program** program) {
  return giving(program, [&] {
    const auto found = KILN_REQUIRED(device)->device.find_cached(KILN_REQUIRED(source)->source);
    if (found) return make<kiln_program>(*found);
    throw kiln::Error(kiln::ErrorCode::not_found,
                      fmt::format("'{}' is not in the cache", source->source.name()));
  });
}

kiln_status kiln_program_build_from_bundle(const kiln_device* device, const kiln_source* source,
                                           const void* bundle, size_t size,
                                           kiln_program** program) {
  return giving(program, [&] {
    const kiln::Device& target = KILN_REQUIRED(device)->device;
    const kiln::Source& wanted = KILN_REQUIRED(source)->source;
    const std::string_view bytes(static_cast<const char*>(KILN_REQUIRED(bundle)), size);
    return make<kiln_program>(kiln::Bundle::from_bytes(bytes).build(target, wanted));
  });
}

kiln_status kiln_program_build_all(const kiln_device* device, const kiln_source* const* sources,
                                   size_t count, kiln_program** programs) {
  return guarded([&] {
    const std::span results = KILN_ARRAY(programs, count);
    std::ranges::fill(results, nullptr);
    const kiln::Device& target = KILN_REQUIRED(device)->device;
    std::vector<Owned<kiln_program>> built;
    for (const kiln::Program& program : target.build_all(sources_from_c(sources, count))) {
      built.push_back(Owned<kiln_program>(make<kiln_program>(program)));
    }
    for (size_t i = 0; i < count; ++i) results[i] = built[i].release();
  });
}

kiln_status kiln_program_link(const kiln_device* device, const kiln_source* const* units,
                              size_t count, kiln_program** program) {
  return giving(program, [&] {
    return make<kiln_program>(
        kiln::link(KILN_REQUIRED(device)->device, sources_from_c(units, count)));
  });
}

kiln_status kiln_program_name(const kiln_program* program, const char** name) {
  return giving(name, [&] { return KILN_REQUIRED(program)->program.name().c_str(); });
}

kiln_status kiln_program_device(const kiln_program* program, kiln_device** device) {
  return giving(device,
                [&] { return make<kiln_device>(KILN_REQUIRED(program)->program.device()); });
}

kiln_status kiln_program_explanation(const kiln_program* program, kiln_strings** lines) {
  return handing_over(lines, [&](Arena& arena) {
    return arena.strings(KILN_REQUIRED(program)->program.explanation());
  });
}

kiln_status kiln_program_origin(const kiln_program* program, kiln_origin* origin) {
  return giving(origin,
                [&] { return static_cast<kiln_origin>(KILN_REQUIRED(program)->program.origin()); });
}

kiln_status kiln_program_checks(const kiln_program* program, kiln_checks* checks) {
  return giving(checks,
                [&] { return static_cast<kiln_checks>(KILN_REQUIRED(program)->program.checks()); });
}

kiln_status kiln_program_log(const kiln_program* program, const char** log) {
  return giving(log, [&] { return KILN_REQUIRED(program)->program.log().c_str(); });
}

kiln_status kiln_program_kernel_count(const kiln_program* program, size_t* count) {
  return giving(count, [&] { return KILN_REQUIRED(program)->program.kernel_count(); });
}

kiln_status kiln_program_kernel_by_name(const kiln_program* program, const char* name,
                                        kiln_kernel** kernel) {
  return giving(kernel, [&] {
    return make<kiln_kernel>(KILN_REQUIRED(program)->program.kernel(KILN_REQUIRED(name)));
  });
}

kiln_status kiln_program_kernel_by_id(const kiln_program* program, size_t id,
                                      kiln_kernel** kernel) {
  return giving(kernel,
                [&] { return make<kiln_kernel>(KILN_REQUIRED(program)->program.kernel(id)); });
}

kiln_status kiln_program_variable_count(const kiln_program* program, size_t* count) {
  return giving(count, [&] { return KILN_REQUIRED(program)->variable_names.size(); });
}

kiln_status kiln_program_variable_name(const kiln_program* program, size_t index,
                                       const char** name) {
  return giving(name, [&] {
    const std::vector<std::string>& names = KILN_REQUIRED(program)->variable_names;
    if (index < names.size()) return names[index].c_str();
    throw kiln::Error(kiln::ErrorCode::not_found,
                      fmt::format("'{}' has no variable {}: it has {}", program->program.name(),
                                  index, names.size()));
  });
}

kiln_status kiln_program_variable(const kiln_program* program, const char* name, kiln_type type,
                                  kiln_buffer** buffer) {
  return giving(buffer, [&] {
    return make<kiln_buffer>(
        KILN_REQUIRED(program)->program.variable(KILN_REQUIRED(name), scalar_type(type)));
  });
}

kiln_status kiln_program_variable_type(const kiln_program* program, const char* name,
                                       kiln_type_info* type) {
  return giving(type, [&] {
    return to_c(KILN_REQUIRED(program)->program.variable(KILN_REQUIRED(name)).type());
  });
}

void kiln_program_release(kiln_program* program) { release(program); }

kiln_status kiln_build_start(const kiln_device* device, const kiln_source* source,
                             kiln_build** build) {
  return giving(build, [&] {
    return make<kiln_build>(
        KILN_REQUIRED(device)->device.build_async(KILN_REQUIRED(source)->source).share());
  });
}

kiln_status kiln_build_done(const kiln_build* build, double seconds, int* done) {
  return giving(done, [&] {  // Longer waits would overflow the clock.
    const kiln::Seconds wait(seconds > 0 ? std::min(seconds, 1e9) : 0);
    return KILN_REQUIRED(build)->program.wait_for(wait) == std::future_status::ready;
  });
}

kiln_status kiln_build_wait(const kiln_build* build, kiln_program** program) {
  return giving(program, [&] { return make<kiln_program>(KILN_REQUIRED(build)->program.get()); });
}

void kiln_build_release(kiln_build* build) { release(build); }
