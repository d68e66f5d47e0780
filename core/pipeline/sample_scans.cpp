#include "core/pipeline/sample_scans.h"

#include <fmt/core.h>

#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/trajectory.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/synthetic/range_scans.h"
#include "core/synthetic/sample_scenes.h"

namespace maquette {

void writeSampleScans(const std::filesystem::path& folder, const SampleScansOptions& options,
                      JobControl& control) {
    constexpr float kNoiseM = 0.0002f;
    const synthetic::Scene scene = synthetic::sampleScene();
    const std::vector<synthetic::Camera> cameras = synthetic::sampleCameras({.count = options.scanCount,
                                                                             .width = options.width,
                                                                             .height = options.width * 3 / 4,
                                                                             .maxStepDegrees = 45});
    std::string truth;
    for (int i = 0; i < options.scanCount; ++i) {
        control.report("rendering", float(i) / float(options.scanCount));
        control.checkpoint();
        Geometry scan = synthetic::rangeScan(scene, cameras[i], kNoiseM, i, true);
        const Rigid3d pose = inverse(cameras[i].cameraFromWorld);
        Similarity worldFromFile{1, pose.rotation, pose.translation};
        if (i == 0) transform(scan, std::exchange(worldFromFile, {}));
        const std::string name = fmt::format("scan{:02}.ply", i);
        writeGeometry(folder / name, scan, {.isReconstruction = false});
        truth += poseLine(name, worldFromFile);
    }
    writeFile(folder / "truth.txt", truth);
}

}  // namespace maquette
