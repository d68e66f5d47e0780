#pragma once

#include "core/base/similarity.h"
#include "core/pipeline/edits/action.h"

namespace maquette {

/// The same spots in two captures, which give one a rough pose and scale on the other. It replaces the search
/// for that pair.
struct Join {
    static constexpr const char* kKind = "join";

    struct Pair {
        Vec3d inSource, inTarget;
        void fields(EditFields& field) { field(inSource, inTarget); }
    };
    std::string source, target;
    std::vector<Pair> pairs;
    Anchoring anchoring;  ///< The anchors of each capture are in the frame of its points.

    void fields(EditFields& field) {
        field.text("source", source);
        field.text("target", target);
        field(anchoring, pairs);
    }
    [[nodiscard]] Similarity targetFromSource() const;
};

/// The points are in each capture's own frame.
[[nodiscard]] Edit joinEdit(const Workspace& workspace, const std::string& source, const std::string& target,
                            const std::vector<Vec3d>& inSource, const std::vector<Vec3d>& inTarget);

}  // namespace maquette
