add_library(backends STATIC backends.cpp)
target_link_libraries(backends PUBLIC core PRIVATE $<TARGET_NAME_IF_EXISTS:gpu>)

maquette_glob(sources cli/*.cpp)
add_executable(maquette ${sources})
target_link_libraries(maquette PRIVATE backends CLI11::CLI11)
target_compile_options(maquette PRIVATE -O1)  # It only parses and prints, and compiles much faster so.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_DEFINITIONS MAQUETTE_VERSION="${PROJECT_VERSION}")
install(TARGETS maquette)

if(MAQUETTE_GUI)
    add_library(uploaders STATIC uploaders.cpp)
    target_link_libraries(uploaders PUBLIC backends PRIVATE $<TARGET_NAME_IF_EXISTS:gpu-interop>)

    maquette_glob(sources gui/*.cpp)
    add_executable(maquette-gui ${sources})
    target_link_libraries(maquette-gui PRIVATE ui uploaders)
    target_compile_options(maquette-gui PRIVATE -O1)
    install(TARGETS maquette-gui)
endif()
