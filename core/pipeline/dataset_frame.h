#pragma once

#include "core/pipeline/graph/capture_kind.h"
#include "core/splat/scene.h"

// A view as `--dataset` frames it: undistorted, with a central principal point and no empty pixel.
namespace maquette {

[[nodiscard]] SplatCamera datasetCameraOf(const PosedPhotos& posed, int view);

/// Masked pixels have an alpha of 0.
[[nodiscard]] Image<Rgba8> datasetImageOf(Backend& cpu, const PosedPhotos& posed, int view);

/// The file that a data set has of that image.
[[nodiscard]] std::string datasetJpegOf(const Image<Rgba8>& image);

}  // namespace maquette
