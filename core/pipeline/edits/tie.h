#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// One point of the scene in two or more photos.
struct Tie {
    static constexpr const char* kKind = "tie";

    struct Mark {
        std::string photo;
        Vec2d pixel;  ///< As the sensor stored the photo.
        void fields(EditFields& field) { field(photo, pixel); }
    };
    std::vector<Mark> marks;

    void fields(EditFields& field) { field(marks); }
};

[[nodiscard]] Edit tieEdit(const Project& project, const std::vector<Tie::Mark>& marks);

}  // namespace maquette
