// Stands in for a libcuda.so.1 that is too old, and says which cards it is shown.
#include <cstdio>
#include <cstdlib>

extern "C" int cuDriverGetVersion(int* release) {
    const char* const cards = std::getenv("CUDA_VISIBLE_DEVICES");
    std::fprintf(stderr, "The driver is shown: %s.\n", cards != nullptr ? cards : "all");
    *release = 11040;
    return 0;
}
