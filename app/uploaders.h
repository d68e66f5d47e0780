#pragma once

#include "core/base/backend.h"
#include "core/base/uploader.h"

namespace maquette {

/// Interop for the CUDA back end; null for the CPU's, whose memory OpenGL reads as it is.
[[nodiscard]] std::unique_ptr<Uploader> uploaderFor(const Backend& backend);

}  // namespace maquette
