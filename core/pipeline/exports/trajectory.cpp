#include "core/io/trajectory.h"
#include "core/pipeline/export.h"
#include "core/pipeline/frames.h"

namespace maquette {
namespace {

bool hasPath(const std::vector<Capture>& captures) {
    return anyHas(captures, &CaptureKind::isInTime);
}

/// Without a recording, the inputs' order stands for time.
void writePath(const ExportJob& job) {
    const std::vector<Capture>& captures = job.workspace.captures();
    const SparseModel model = *posesOf(job.workspace);
    const Similarity frame = job.exportFromWorld();
    std::vector<StampedPose> poses;
    for (const Photo& photo : job.workspace.photos()) {
        const PhotoPose& pose = model.photos[photo.index];
        if (!pose.placed || captures[photo.capture].kind->isInTime != hasPath(captures)) continue;
        const auto time = photo.input->facts.find("time");
        poses.push_back({time == photo.input->facts.end() ? std::to_string(photo.index) : time->second,
                         inverse(movedCamera(pose.cameraFromWorld, frame))});
    }
    writeTrajectory(job.path, poses);
}

}  // namespace

Export trajectoryExport() {
    return {.name = "trajectory",
            .title = "Trajectory (TUM)",
            .help = "A recording's camera path, in TUM's format",
            .suffix = "-trajectory.txt",
            .suits = hasPath,
            .target = posesStageOf,
            .write = writePath};
}

}  // namespace maquette
