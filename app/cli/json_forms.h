#pragma once

#include <nlohmann/json.hpp>

#include "app/cli/console.h"
#include "core/base/error.h"
#include "core/base/vec.h"

namespace maquette::cli {

[[nodiscard]] inline Json jsonOf(Vec3d vector) {
    return {vector.x, vector.y, vector.z};
}

[[nodiscard]] inline Json jsonOf(const Warning& warning) {
    return {{"code", warning.code}, {"message", warning.message}};
}

}  // namespace maquette::cli
