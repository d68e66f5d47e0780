#include "core/pipeline/stage.h"

namespace maquette {

Stage cloudStage() {
    return {
        .name = "cloud", .settings = {}, .run = [](StageContext&) { require(false, "the stage exists"); }};
}

}  // namespace maquette
