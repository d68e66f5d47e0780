#include "core/base/launch.h"

#include "core/base/kernel_profile.h"

namespace maquette {

std::vector<const std::type_info*>& launchedKernels() {
    static std::vector<const std::type_info*> kernels;
    return kernels;
}

void detail::finishTiming(Backend& backend, const std::type_info& kernel, const Stopwatch& stopwatch) {
    backend.synchronize();
    backend.profile()->add(kernel, stopwatch.seconds());
}

}  // namespace maquette
