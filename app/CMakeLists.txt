add_library(backends STATIC backends.cpp cards.cpp)
target_link_libraries(backends PUBLIC core PRIVATE $<TARGET_NAME_IF_EXISTS:gpu>)

maquette_glob(sources cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(commands STATIC ${sources})
target_link_libraries(commands PUBLIC backends)
target_precompile_headers(commands PRIVATE ${commonHeaders} <nlohmann/json.hpp>)
target_compile_options(commands PUBLIC -O1)  # They only parse and print, and compile much faster so.

add_executable(maquette cli/main.cpp allocation.cpp)
target_link_libraries(maquette PRIVATE commands CLI11::CLI11)
target_compile_definitions(maquette PRIVATE MAQUETTE_VERSION="${PROJECT_VERSION}")

add_executable(describe describe.cpp)
target_link_libraries(describe PRIVATE commands)
add_custom_command(OUTPUT maquette.1 maquette.bash DEPENDS describe
    COMMAND describe man maquette.1
    COMMAND describe bash maquette.bash)
add_custom_target(manual ALL DEPENDS maquette.1 maquette.bash)
add_custom_target(reference describe reference ${PROJECT_SOURCE_DIR}/docs/reference.md)

if(MAQUETTE_GUI)
    add_library(uploaders STATIC uploaders.cpp)
    target_link_libraries(uploaders PUBLIC backends PRIVATE $<TARGET_NAME_IF_EXISTS:gpu-interop>)

    maquette_glob(sources gui/*.cpp)
    add_executable(maquette-gui ${sources} allocation.cpp)
    target_link_libraries(maquette-gui PRIVATE ui uploaders)
    target_compile_options(maquette-gui PRIVATE -O1)
endif()
