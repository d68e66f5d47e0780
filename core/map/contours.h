#pragma once

#include "core/base/image.h"
#include "core/base/round_steps.h"
#include "core/map/grid.h"

namespace maquette {

/// A line of equal height, with the higher ground on its left. A closed one ends on its first point.
struct ContourLine {
    double height = 0;
    std::vector<Vec2d> points;  ///< On the sheet.
};

struct ContourLines {
    double interval = 0;
    std::vector<ContourLine> lines;

    /// Every fifth height is drawn more boldly.
    [[nodiscard]] bool isMajor(const ContourLine& line) const {
        return std::llround(line.height / interval) % 5 == 0;
    }
};

/// `heights` may be unknown in places. With an `interval` of 0 it chooses one that suits the relief, and is
/// no less than `noise`. Throws the Error `bad_setting` if the lines would lie closer than the cells.
[[nodiscard]] ContourLines traceContours(const Image<float>& heights, const RasterGrid& grid, double interval,
                                         double noise);

/// The parts of the lines within a polygon.
[[nodiscard]] ContourLines cutContours(const ContourLines& contours, const std::vector<Vec2d>& polygon);

}  // namespace maquette
