target_sources(kiln-core PRIVATE c_buffer.cpp c_device.cpp c_program.cpp c_queue.cpp c_status.cpp)
