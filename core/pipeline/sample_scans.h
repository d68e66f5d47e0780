#pragma once

#include <filesystem>

namespace maquette {

class JobControl;

struct SampleScansOptions {
    int scanCount = 8;
    int width = 400;  ///< Rays across one scan.
};

/// Scans the sample scene into FOLDER: PLY files, and their true poses in truth.txt. The first scan is
/// upright; the others are in their scanners' frames.
void writeSampleScans(const std::filesystem::path& folder, const SampleScansOptions& options,
                      JobControl& control);

}  // namespace maquette
