target_sources(kiln-core PRIVATE
  arguments.cpp buffer.cpp clc.cpp device.cpp device_choice.cpp device_state.cpp event.cpp
  geometry.cpp host_services.cpp launch.cpp lifetime.cpp loaded_program.cpp log.cpp memory.cpp
  plugin.cpp plugin_registry.cpp pool.cpp program.cpp queue.cpp queue_state.cpp queue_trace.cpp
  recording.cpp subprocess.cpp trace.cpp version.cpp)
target_compile_definitions(kiln-core PRIVATE KILN_VERSION="${PROJECT_VERSION}"
                                             KILN_LIB_TO_BIN="${KILN_LIB_TO_BIN}")
