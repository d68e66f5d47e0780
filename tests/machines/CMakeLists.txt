# Cards, drivers and clusters that this machine need not have, played by mocks.
maquette_add_tests(.)
target_sources(test-machines PRIVATE ../cli/program.cpp)
target_precompile_headers(test-machines PRIVATE <QProcess> <QTest> <filesystem>)
add_dependencies(test-machines maquette)
add_test(NAME machines/bootstrap COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bootstrap)

if(CMAKE_CUDA_COMPILER)
    target_include_directories(test-machines SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    set_property(SOURCE cards_test.cpp PROPERTY COMPILE_DEFINITIONS MAQUETTE_WITH_CUDA)
    add_library(old-driver MODULE old_driver.cpp)
    set_target_properties(old-driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/old-driver)
    add_dependencies(test-machines old-driver)
endif()
