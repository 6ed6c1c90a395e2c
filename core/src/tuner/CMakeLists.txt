target_sources(kiln-core PRIVATE candidate.cpp search_space.cpp trial.cpp tuner.cpp winner.cpp)
