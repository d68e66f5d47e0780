#include "ui/model/model_view.h"
#include "ui/views/algorithm_view.h"

namespace maquette {
namespace {

template <class View>
AlgorithmView* make(Session& session, const std::string& stage) {
    return new View(session, stage);
}

}  // namespace

ViewKind viewKindOf(const std::string& stage) {
    const ViewKind kinds[] = {
        {"keypoints", "features", make<ModelView>},
        {"matches", "matches", make<ModelView>},
        {"cameras", "cameras", make<ModelView>},
        {"depth", "depth", make<ModelView>},
    };
    for (const ViewKind& kind : kinds)
        if (kind.stage == stage) return kind;
    return {stage, stage, make<ModelView>};
}

}  // namespace maquette
