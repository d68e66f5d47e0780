#pragma once

#include "core/base/uploader.h"

namespace maquette {

/// CUDA-OpenGL interop for the memory of the CUDA back end, which must have started.
[[nodiscard]] std::unique_ptr<Uploader> makeCudaUploader();

}  // namespace maquette
