#include "core/pipeline/sample_recording.h"

#include <fmt/core.h>

#include "core/base/parallel.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/trajectory.h"
#include "core/pipeline/job_queue.h"
#include "core/synthetic/recording.h"

namespace maquette {
namespace {

/// As Open3D writes it: column by column, with pixel centres at whole numbers.
std::string intrinsicsJson(const Lensd& lens) {
    return fmt::format(
        "{{\"width\": {}, \"height\": {}, \"depth_scale\": 1000,\n \"intrinsic_matrix\": [{}, 0, 0, 0, {}, "
        "0, {}, {}, 1]}}\n",
        lens.width, lens.height, lens.fx, lens.fy, lens.cx - 0.5, lens.cy - 0.5);
}

}  // namespace

void writeSampleRecording(const std::filesystem::path& folder, const SampleRecordingOptions& options,
                          JobControl& control) {
    const synthetic::Scene scene = synthetic::recordingScene();
    writeFile(folder / "intrinsics.json", intrinsicsJson(synthetic::recordingCamera(0, options.width).lens));
    std::vector<StampedPose> truth(options.frameCount);
    for (int first = 0; first < options.frameCount; first += threadCount()) {
        control.report("rendering", float(first) / float(options.frameCount));
        control.checkpoint();
        parallelFor(minOf(threadCount(), options.frameCount - first), [&](std::size_t offset) {
            const int frame = first + int(offset);
            const synthetic::Camera camera = synthetic::recordingCamera(frame, options.width);
            const synthetic::Rendering rendering = synthetic::render(scene, camera);
            writePng(folder / "depth" / fmt::format("{:06}.png", frame),
                     synthetic::sensedDepth(rendering, camera, frame));
            writeJpeg(folder / "color" / fmt::format("{:06}.jpg", frame), rendering.color);
            truth[frame] = {std::to_string(frame), inverse(camera.cameraFromWorld)};
        });
    }
    writeTrajectory(folder / "truth.txt", truth);
}

}  // namespace maquette
