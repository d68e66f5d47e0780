#include "core/pipeline/sample.h"

#include <fmt/core.h>

#include "core/io/colmap.h"
#include "core/io/image_file.h"
#include "core/pipeline/job_queue.h"
#include "core/synthetic/sample_scenes.h"

namespace maquette {

std::filesystem::path writeSample(const std::filesystem::path& folder, const SampleOptions& options,
                                  JobControl& control) {
    const synthetic::Scene scene = synthetic::sampleScene();
    const std::vector<synthetic::Camera> cameras = synthetic::sampleCameras(
        {.count = options.photoCount, .width = options.width, .height = options.height});
    SparseModel truth{.lenses = {cameras.front().lens}};
    std::vector<std::string> names;
    for (const synthetic::Camera& camera : cameras) {
        control.report("rendering", float(names.size()) / float(cameras.size()));
        control.checkpoint();
        names.push_back(fmt::format("{:03}.jpg", names.size()));
        writeJpeg(folder / "images" / names.back(), synthetic::render(scene, camera).color, {.quality = 95});
        truth.photos.push_back({.placed = true, .cameraFromWorld = camera.cameraFromWorld});
    }
    writeColmap(folder / "truth", truth, names, ColmapFormat::Text);
    return folder / "images";
}

}  // namespace maquette
