target_sources(kiln-core PRIVATE digest.cpp entry.cpp envelope.cpp file.cpp file_lock.cpp folder.cpp
                                 maintenance.cpp options.cpp side_data.cpp store.cpp usage.cpp)
