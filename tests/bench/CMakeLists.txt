# Each NAME_bench.cpp is the program bench-NAME. Benchmarks print figures and are not part of CTest.
maquette_glob(benchmarks *_bench.cpp)
foreach(source ${benchmarks})
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_bench$" "" name ${stem})
    add_executable(bench-${name} ${source})
    target_link_libraries(bench-${name} PRIVATE backends)
endforeach()
