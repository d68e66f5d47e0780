#pragma once

#include "core/pipeline/edits/action.h"
#include "core/surface/cut.h"

namespace maquette {

struct Erasure {
    Lasso lasso;
    Anchoring anchoring;

    void fields(EditFields& field) {
        field.matrix(lasso.linear, lasso.offset);
        field(anchoring, lasso.outline);
    }
};

struct ErasePoints : Erasure {
    static constexpr const char* kKind = "erase_points";
};

struct EraseFaces : Erasure {
    static constexpr const char* kKind = "erase_faces";
};

enum class EraseTarget { Points, Faces };
[[nodiscard]] Edit eraseEdit(const SeenFrame& frame, EraseTarget target, const Lasso& lasso);

}  // namespace maquette
