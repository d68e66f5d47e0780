#include "core/pipeline/stage.h"

namespace maquette {

Stage meshStage() {
    return {.name = "mesh", .settings = {}, .run = [](StageContext&) { require(false, "the stage exists"); }};
}

}  // namespace maquette
