# Languages, warnings and optimisation for every target.
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
    # With paths relative to the checkout, every clone on a machine shares one cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
        CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})  # Without these it skips precompiled headers.
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
find_program(MOLD mold)
if(MOLD)
    add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed)

# Options structs are filled with designated initialisers that leave most fields at their defaults.
set(warnings -Wall -Wextra -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual -Werror
             -Wno-missing-field-initializers)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic;-Wold-style-cast>")
# These let loops vectorise. None of them reorders arithmetic, so results stay reproducible.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math;-fopenmp-simd>")
# GCC notes that 32-byte vectors are passed differently with AVX; they never cross that boundary here.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fvect-cost-model=dynamic;-Wno-psabi;-fpch-preprocess>")

# Reading these takes half the time of most sources, so they are precompiled.
set(commonHeaders <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable> <filesystem> <fmt/core.h>
                  <functional> <map> <memory> <mutex> <numeric> <optional> <set> <span> <string> <thread> <vector>)

if(MAQUETTE_CUDA)
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin ENV CUDA_PATH PATH_SUFFIXES bin)
else()
    unset(CMAKE_CUDA_COMPILER CACHE)
endif()
if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED ENV{CUDAARCHS})
        # From the PTX, the driver makes code for any other card.
        set(CMAKE_CUDA_ARCHITECTURES "90-real;75-virtual" CACHE STRING "Compute capabilities to build for")
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    # The runtime is linked in, and works with every driver of its major release. Packages state the number.
    if(CUDAToolkit_VERSION_MAJOR EQUAL 12)
        set(driver 525)
    elseif(CUDAToolkit_VERSION_MAJOR EQUAL 13)
        set(driver 580)
    else()
        set(driver "for CUDA ${CUDAToolkit_VERSION_MAJOR}")
    endif()
    set(MAQUETTE_LEAST_DRIVER ${driver} CACHE INTERNAL "NVIDIA's oldest driver that runs this build")
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake 3.25.1 does not know the flag.
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -DNDEBUG")
    list(JOIN warnings "," hostWarnings)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${hostWarnings};-Werror=all-warnings>")
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-prec-div=false;-prec-sqrt=false>")
endif()

# Sets `variable` to every file below the current folder that matches one of the patterns.
function(maquette_glob variable)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${files} PARENT_SCOPE)
endfunction()
