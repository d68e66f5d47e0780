#pragma once

#include <filesystem>

namespace maquette {

class JobControl;

struct SampleRecordingOptions {
    int frameCount = 150;
    int width = 640;
};

/// Renders the sample recording into FOLDER: depth/, color/, intrinsics.json, and the true trajectory in
/// truth.txt.
void writeSampleRecording(const std::filesystem::path& folder, const SampleRecordingOptions& options,
                          JobControl& control);

}  // namespace maquette
