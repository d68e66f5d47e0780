#include "ui/model/model_view.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

AlgorithmView* makeModelView(Session& session, const std::string& stage) {
    return new ModelView(session, stage);
}

}  // namespace

ViewKind viewKindOf(const std::string& stage) {
    const ViewKind kinds[] = {
        {"keypoints", "features", makeKeypointsView},
        {"matches", "matches", makeMatchesView},
        {"cameras", "cameras", makeCamerasView},
        {"georeference", "georeference", makeCamerasView},
        {"object", "object", makeObjectView},
        {"depth", "depth", makeDepthView},
        {"cloud", "cloud", makeCloudView},
        {"fuse", "fuse", makeCloudView},
        {"mesh", "mesh", makeMeshView},
        {"refine", "refine", makeRefineView},
        {"icp", "align", makeIcpView},
        {"icp", "track", makeIcpView},
        {"icp", "register", makeIcpView},
        {"texture", "texture", makeTextureView},
        {"asset", "asset", makeAssetView},
        {"elevation", "elevation", makeMapView},
        {"map", "ortho", makeMapView},
        {"solid", "solid", makeSolidView},
        {"splats", "splats", makeSplatsView},
    };
    for (const ViewKind& kind : kinds)
        if (kind.stage == stage.substr(0, stage.find(':'))) return kind;
    return {stage, stage, makeModelView};
}

}  // namespace maquette
