#include "core/pipeline/stage.h"

namespace maquette {

Stage featuresStage() {
    return {
        .name = "features", .settings = {}, .run = [](StageContext&) { require(false, "the stage exists"); }};
}

}  // namespace maquette
