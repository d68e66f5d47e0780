#pragma once

#include "core/pipeline/edits/action.h"

namespace maquette {

/// Two points, and their true distance.
struct ScaleBar {
    Vec3d a, b;
    double lengthM = 1;
    double clickingM = 0;  ///< The deviation that the screen left to its ends. `addBarEdit` saves it.

    void fields(EditFields& field) { field(a, b, lengthM); }
    /// Requires points in metres.
    [[nodiscard]] double residualM() const { return norm(b - a) - lengthM; }
};

/// One bar, or several that are fitted by least squares.
struct Scale {
    static constexpr const char* kKind = "scale";
    Vec3d a, b;
    double lengthM = 1;
    Anchoring anchoring;
    std::vector<ScaleBar> others;

    void fields(EditFields& field) { field(a, b, lengthM, anchoring, others); }
    [[nodiscard]] std::vector<ScaleBar> bars() const;
    [[nodiscard]] double factor() const;
};

[[nodiscard]] Edit scaleEdit(const SeenFrame& frame, Vec3d a, Vec3d b, double lengthM);
/// Metres, from a word such as "0.3" or "300mm". Throws the Error `usage`.
[[nodiscard]] double lengthIn(const std::string& word);

}  // namespace maquette
