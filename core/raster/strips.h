#pragma once

#include "core/raster/kernels.h"

namespace maquette::raster {

/// The loops for a processor with AVX2. Each thread has strips of rows to itself, and so needs no atomics.
/// The image must be eight pixels wide at least, and have its camera.
void drawInStrips(Backend& backend, Span<const ScreenVertex> vertices, Span<const Vec3f> positions,
                  Span<const Vec3i> faces, MeshImage& image);

}  // namespace maquette::raster
