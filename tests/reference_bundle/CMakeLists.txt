# Ceres is the reference for bundle adjustment. The product does not use it, so it is optional.
find_path(CERES_HEADERS ceres/ceres.h)
find_library(CERES_LIBRARY ceres)
if(CERES_HEADERS AND CERES_LIBRARY)
    maquette_add_tests(.)
    target_sources(test-reference_bundle PRIVATE ../bundle/scenes.cpp)
    target_link_libraries(test-reference_bundle PRIVATE ${CERES_LIBRARY} glog)

    # Optimised in full, since the reference's derivatives are compiled here.
    add_executable(bench-ceres ../bench/ceres_race.cpp)
    target_compile_options(bench-ceres PRIVATE -O3)
    target_link_libraries(bench-ceres PRIVATE backends ${CERES_LIBRARY} glog)
endif()
