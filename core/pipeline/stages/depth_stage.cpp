#include "core/pipeline/stage.h"

namespace maquette {

Stage depthStage() {
    return {.name = "depth", .settings = {settingsOf<QualityOptions>}, .run = [](StageContext&) {
                require(false, "the stage exists");
            }};
}

}  // namespace maquette
