#pragma once

#include "core/base/backend.h"
#include "core/base/uploader.h"

namespace maquette {

/// Call it before the back end starts. CUDA otherwise loads each kernel at its first use, and holds up the
/// window's uploads until all that is queued before it has run.
void loadKernelsAtStart();

/// Interop for the CUDA back end; null for the CPU's, whose memory OpenGL reads as it is.
[[nodiscard]] std::unique_ptr<Uploader> uploaderFor(const Backend& backend);

}  // namespace maquette
