#pragma once

#include "ui/render/layers.h"

namespace maquette {

/// Source and target are the first two; colours repeat after ten.
[[nodiscard]] QColor scanColor(int index);

struct FateStyle {
    const char* name;
    QColor color;
};
/// In the order of `icp::PairFate`, without `NoData`.
[[nodiscard]] const std::array<FateStyle, 5>& fateStyles();

enum class PairColoring { Scans, Residual, Fate };

/// The source points of a snapshot of the kind "icp", drawn from the solver's own arrays.
struct PairsLayer : PointsLayer {
    ArrayRef residuals, fates;
    ArrayRef scans;  ///< Optional: the scan of each point, as an int.
    PairColoring coloring = PairColoring::Scans;

    void draw(Renderer& renderer) const override;
    const ColorScale* legend() const override {
        return coloring == PairColoring::Residual ? &paint.scale : nullptr;
    }
};

/// A line from some of the source points to their partners.
[[nodiscard]] LinesLayer pairLines(const ArrayRef& source, const ArrayRef& partners);
/// A line through the translations of an array of `Rigid3f`.
[[nodiscard]] LinesLayer pathThrough(const ArrayRef& poses);

}  // namespace maquette
