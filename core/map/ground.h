#pragma once

#include "core/map/field.h"
#include "core/map/layout.h"
#include "core/map/point_kernels.h"

namespace maquette::maps {

/// Tells the ground from what stands on it, by openings of growing width on the lowest layer of each coarse
/// cell (Pingel, Clarke and McBride, 2013).
class GroundFilter {
public:
    /// `lows` are on the layout's coarse grid.
    GroundFilter(const MapLayout& layout, FieldImage lows, const ElevationOptions& options);

    [[nodiscard]] bool hasOpenedAll() const { return radius_ >= lastRadius_; }
    [[nodiscard]] float progress() const { return float(radius_) / float(lastRadius_); }
    /// Of the last opening, on the sheet.
    [[nodiscard]] double width() const { return (2 * radius_ + 1) * grid_.cell; }
    void openWider();

    [[nodiscard]] const FieldImage& lows() const { return lows_; }
    [[nodiscard]] const DeviceImage<std::uint8_t>& objects() const { return isObject_; }
    /// Through the ground's points, and spanned under the objects that are found so far.
    [[nodiscard]] FieldImage terrain(const SheetPoints& points) const;
    [[nodiscard]] GroundBand bandAround(const FieldImage& terrain) const {
        return {{Cells(grid_), terrain.view()}, tolerance_};
    }

    /// How far a point of the ground may lie from it: by the height of grass, and by the noise.
    [[nodiscard]] static float toleranceOf(const MapLayout& layout);

private:
    [[nodiscard]] FieldImage spannedGround(const FieldImage& heights, ImageView<const Tally> rises,
                                           float quantum) const;

    Backend& backend_;
    RasterGrid grid_;
    float tolerance_, slope_;
    int radius_ = 0, lastRadius_;
    FieldImage lows_, opened_;
    DeviceImage<std::uint8_t> isObject_;
};

/// For each position in the world, as ASPRS numbers them: 2 for the ground, 7 for noise below it, else 1.
[[nodiscard]] std::vector<std::uint8_t> classesOf(const Buffer<Vec3f>& positions, const MapLayout& layout,
                                                  const CoarseTerrain& terrain);

}  // namespace maquette::maps
