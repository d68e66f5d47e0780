#include "core/pipeline/stage.h"

namespace maquette {

Stage camerasStage() {
    return {
        .name = "cameras", .settings = {}, .run = [](StageContext&) { require(false, "the stage exists"); }};
}

}  // namespace maquette
