#pragma once

#include <map>
#include <optional>

#include "core/project/anchors.h"

namespace maquette {

/// Finds the frames of edits again in one solve, by laying their anchors on its own.
class FrameFinder {
public:
    explicit FrameFinder(const Solve& now);

    /// Nothing if too few of the anchors are placed now, or if they stand otherwise to each other.
    [[nodiscard]] std::optional<Similarity> find(const Anchoring& anchoring);
    /// Throws the Error `lost_edit` instead.
    [[nodiscard]] Similarity editFromWorld(const std::string& editKind, const Anchoring& anchoring);

private:
    [[nodiscard]] std::optional<Similarity> solveFromWorld(const Anchoring& anchoring) const;

    std::map<std::string, Rigid3d> poses_;
    bool isMeasured_;
    double slack_;
    std::map<std::string, std::optional<Similarity>> found_;  ///< By each solve's digest.
};

}  // namespace maquette
