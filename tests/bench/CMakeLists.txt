# Each NAME_bench.cpp is the program bench-NAME. Benchmarks print figures and are not part of CTest.
maquette_glob(benchmarks *_bench.cpp)
foreach(source ${benchmarks})
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_bench$" "" name ${stem})
    add_executable(bench-${name} ${source})
    target_link_libraries(bench-${name} PRIVATE backends)
endforeach()

# The Hamming benchmark also times OpenCV's matcher, where that is installed.
find_path(OPENCV_INCLUDE_DIR opencv2/features2d.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_FEATURES2D opencv_features2d)
if(OPENCV_INCLUDE_DIR AND OPENCV_CORE AND OPENCV_FEATURES2D)
    target_include_directories(bench-hamming SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
    target_link_libraries(bench-hamming PRIVATE ${OPENCV_FEATURES2D} ${OPENCV_CORE})
    target_compile_definitions(bench-hamming PRIVATE MAQUETTE_WITH_OPENCV)
endif()
