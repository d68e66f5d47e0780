set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")  # Tests spend their time in the product, and compile faster.

maquette_glob(sources support/*.cpp)
add_library(test-support STATIC ${sources})
target_link_libraries(test-support PUBLIC backends Qt6::Test)
target_precompile_headers(test-support PRIVATE ${commonHeaders} <QProcess> <QTest>)
set_source_files_properties(support/sources.cpp PROPERTIES COMPILE_DEFINITIONS MAQUETTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Builds the current folder's `folder` into the program test-FOLDER, with one CTest test per *_test.cpp.
function(maquette_add_tests folder)
    maquette_glob(sources ${folder}/*.cpp)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    string(REGEX REPLACE "/$" "" folder ${folder})
    cmake_path(GET folder FILENAME name)
    add_executable(test-${name} ${sources})
    set_target_properties(test-${name} PROPERTIES AUTOMOC ON)
    target_link_libraries(test-${name} PRIVATE test-support)
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    foreach(source ${sources})
        cmake_path(GET source STEM stem)
        add_test(NAME ${name}/${stem} COMMAND ${testLauncher} $<TARGET_FILE:test-${name}> ${stem})
        set_tests_properties(${name}/${stem} PROPERTIES TIMEOUT 900)
    endforeach()
endfunction()

# A folder with needs of its own has a CMakeLists.txt; the others are plain test programs.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt support)
foreach(folder ${folders})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    else()
        maquette_add_tests(${folder})
        # Their kernels have members named "slots", and so must be read before Qt makes that a macro.
        if(NOT folder MATCHES "^(refine|surface|tiles)$")
            target_precompile_headers(test-${folder} REUSE_FROM test-support)
        endif()
    endif()
endforeach()
