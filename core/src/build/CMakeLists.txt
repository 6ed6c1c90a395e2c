target_sources(kiln-core PRIVATE background.cpp build.cpp bundle.cpp bundle_build.cpp
  bundle_format.cpp disk_build.cpp facts.cpp flatten.cpp history.cpp inputs.cpp program_cache.cpp
  scanner.cpp settings.cpp source.cpp source_tree.cpp)
