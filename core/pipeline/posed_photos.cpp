#include "core/pipeline/posed_photos.h"

#include "core/base/parallel.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/recording.h"

namespace maquette {
namespace {

/// A frame is tracked even if its colour image is broken; that stage has warned of it.
PosedPhotos readableKeyFrames(const Workspace& workspace) {
    PosedPhotos posed{colorPhotos(workspace), colorCameras(workspace)};
    const std::vector<int> keys = posed.placed();
    parallelFor(keys.size(), [&](std::size_t i) {
        try {
            static_cast<void>(loadPhoto(posed.photos[keys[i]], 1));
        } catch (const Error&) {
            posed.model.photos[keys[i]].placed = false;
        }
    });
    return posed;
}

}  // namespace

std::vector<int> PosedPhotos::placed() const {
    std::vector<int> indices;
    for (int photo = 0; photo < int(model.photos.size()); ++photo)
        if (model.photos[photo].placed) indices.push_back(photo);
    return indices;
}

PosedPhotos posedPhotos(const Workspace& workspace) {
    if (workspace.project().kind == "photos") return {workspace.photos(), *solvedPoses(workspace)};
    if (workspace.project().kind == "rgbd") return readableKeyFrames(workspace);
    return {};
}

}  // namespace maquette
