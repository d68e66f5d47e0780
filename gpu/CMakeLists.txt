maquette_glob(sources *.cu *.cpp)
list(FILTER sources EXCLUDE REGEX "/gpu/interop/")

# Kernels enter the kernel table from static initialisers, which a linker drops from a plain archive.
add_library(gpu-kernels STATIC ${sources})
target_link_libraries(gpu-kernels PUBLIC core PRIVATE CUDA::cudart_static)
set_source_files_properties(runtime/failures.cpp PROPERTIES
    COMPILE_DEFINITIONS MAQUETTE_LEAST_DRIVER="${MAQUETTE_LEAST_DRIVER}")
add_library(gpu INTERFACE)
target_link_libraries(gpu INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,gpu-kernels>)
target_compile_definitions(gpu INTERFACE MAQUETTE_WITH_CUDA)

if(MAQUETTE_GUI)
    add_library(gpu-interop STATIC interop/cuda_uploader.cpp)
    target_link_libraries(gpu-interop PUBLIC gpu PRIVATE CUDA::cudart_static)
endif()
