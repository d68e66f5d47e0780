maquette_glob(sources *.cpp)
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(core
    PUBLIC Threads::Threads fmt::fmt nlohmann_json::nlohmann_json Eigen3::Eigen
    PRIVATE TBB::tbb PkgConfig::Codecs PkgConfig::Tools meshoptimizer::meshoptimizer ${Formats_LINK_LIBRARIES} ${OpenCvCore} ${TinyExr_LIBRARY})
target_precompile_headers(core PRIVATE ${commonHeaders})
set_source_files_properties(io/lens_file.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${OpenCvHeaders}")
