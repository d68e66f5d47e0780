#include "core/pipeline/posed_photos.h"

#include "core/pipeline/frames.h"
#include "core/pipeline/stages/recording.h"

namespace maquette {

std::vector<int> PosedPhotos::placed() const {
    std::vector<int> indices;
    for (int photo = 0; photo < int(model.photos.size()); ++photo)
        if (model.photos[photo].placed) indices.push_back(photo);
    return indices;
}

PosedPhotos posedPhotos(const Workspace& workspace) {
    if (workspace.project().kind == "photos") return {workspace.photos(), *solvedPoses(workspace)};
    if (workspace.project().kind == "rgbd") return {colorPhotos(workspace), colorCameras(workspace)};
    return {};
}

}  // namespace maquette
