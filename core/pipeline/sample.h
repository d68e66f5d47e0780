#pragma once

#include <filesystem>

namespace maquette {

class JobControl;

struct SampleOptions {
    int photoCount = 24;
    int width = 1024, height = 768;
};

/// Renders the sample capture: photos into FOLDER/images, and their true cameras, as a COLMAP text model,
/// into FOLDER/truth. Returns the folder of the photos.
std::filesystem::path writeSample(const std::filesystem::path& folder, const SampleOptions& options,
                                  JobControl& control);

}  // namespace maquette
