#include "core/pipeline/stage.h"

namespace maquette {

Stage matchesStage() {
    return {
        .name = "matches", .settings = {}, .run = [](StageContext&) { require(false, "the stage exists"); }};
}

}  // namespace maquette
