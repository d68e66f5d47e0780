#include "app/uploaders.h"

#include "core/base/platform/process.h"
#include "gpu/interop/cuda_uploader.h"

namespace maquette {

void loadKernelsAtStart() {
    setDefaultVariable("CUDA_MODULE_LOADING", "EAGER");
}

std::unique_ptr<Uploader> uploaderFor([[maybe_unused]] const Backend& backend) {
#ifdef MAQUETTE_WITH_CUDA
    if (backend.kind() == BackendKind::Cuda) return makeCudaUploader();
#endif
    return nullptr;
}

}  // namespace maquette
