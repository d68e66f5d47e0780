#include "app/uploaders.h"

#include "gpu/interop/cuda_uploader.h"

namespace maquette {

std::unique_ptr<Uploader> uploaderFor([[maybe_unused]] const Backend& backend) {
#ifdef MAQUETTE_WITH_CUDA
    if (backend.kind() == BackendKind::Cuda) return makeCudaUploader();
#endif
    return nullptr;
}

}  // namespace maquette
