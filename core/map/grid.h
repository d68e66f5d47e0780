#pragma once

#include <limits>
#include <vector>

#include "core/base/image_view.h"
#include "core/base/vec.h"

// Maps are made on a "sheet": x runs to the east or the right, y to the north or the top, and z towards the
// viewer, all in one unit and from an origin within the scene. Rows run against y, as in a GeoTIFF.
namespace maquette {

inline constexpr float kNoHeight = std::numeric_limits<float>::quiet_NaN();

/// Rasters are computed in squares of this side, so that the memory in use does not depend on their size.
inline constexpr int kMapBlockSide = 1024;

/// Square cells on the sheet.
struct RasterGrid {
    Vec2d corner;  ///< Of the first cell, at its top left.
    double cell = 1;
    int width = 0, height = 0;

    /// The centre of the first cell is (0.5, 0.5).
    [[nodiscard]] Vec2d cellAt(Vec2d place) const {
        return Vec2d{place.x - corner.x, corner.y - place.y} / cell;
    }
    [[nodiscard]] Vec2d placeOf(Vec2d at) const { return corner + Vec2d{at.x, -at.y} * cell; }
    [[nodiscard]] double count() const { return double(width) * height; }

    /// It may reach beyond this grid.
    [[nodiscard]] RasterGrid window(Vec2i first, Vec2i size) const {
        return {placeOf(first.as<double>()), cell, size.x, size.y};
    }
    [[nodiscard]] RasterGrid grown(int halo) const {
        return window({-halo, -halo}, {width + 2 * halo, height + 2 * halo});
    }
    [[nodiscard]] RasterGrid block(Vec2i place) const {
        const Vec2i first = place * kMapBlockSide;
        return window(first, lowest(Vec2i{width, height} - first, Vec2i{kMapBlockSide, kMapBlockSide}));
    }
    [[nodiscard]] RasterGrid finer(int factor) const {
        return {corner, cell / factor, width * factor, height * factor};
    }
    [[nodiscard]] RasterGrid coarser(int factor) const {
        return {corner, cell * factor, ceilDiv(width, factor), ceilDiv(height, factor)};
    }
};

/// The places of the blocks that cover a raster, along a Z curve: neighbours follow each other, and each
/// block of an overview is complete before the next begins.
[[nodiscard]] std::vector<Vec2i> blocksOf(Vec2i size);

namespace maps {

/// A `RasterGrid` as kernels see it.
struct Cells {
    Vec2f corner;
    float size = 1;

    Cells() = default;
    explicit Cells(const RasterGrid& grid) : corner(grid.corner.as<float>()), size(float(grid.cell)) {}

    MAQUETTE_HD Vec2f at(Vec2f place) const { return Vec2f{place.x - corner.x, corner.y - place.y} / size; }
    /// Far-off places stay within the range of integers.
    MAQUETTE_HD Vec2i cellOf(Vec2f place) const {
        const Vec2f cell = at(place);
        return {int(std::floor(minOf(maxOf(-1.0f, cell.x), 1e9f))),
                int(std::floor(minOf(maxOf(-1.0f, cell.y), 1e9f)))};
    }
    MAQUETTE_HD Vec2f centre(int x, int y) const {
        return corner + Vec2f{float(x) + 0.5f, -float(y) - 0.5f} * size;
    }
};

/// The four cells around a position, with their shares; the border repeats.
struct CellQuad {
    Vec2i low, high;
    Vec2f along;

    MAQUETTE_HD CellQuad(Vec2f at, int width, int height) {
        const Vec2f inside{clampTo(at.x - 0.5f, 0.0f, float(width - 1)),
                           clampTo(at.y - 0.5f, 0.0f, float(height - 1))};
        low = inside.as<int>();
        high = lowest(low + Vec2i{1, 1}, Vec2i{width - 1, height - 1});
        along = inside - low.as<float>();
    }
    template <class T>
    MAQUETTE_HD T& in(const ImageView<T>& image, int corner) const {
        return image((corner & 1) != 0 ? high.x : low.x, (corner & 2) != 0 ? high.y : low.y);
    }
    MAQUETTE_HD float share(int corner) const {
        return ((corner & 1) != 0 ? along.x : 1 - along.x) * ((corner & 2) != 0 ? along.y : 1 - along.y);
    }
};

/// A number for each cell, such as a height.
struct Field {
    Cells cells;
    ImageView<const float> values;

    MAQUETTE_HD float smooth(Vec2f place) const {
        const Vec2f at = cells.at(place);
        return sampleBilinear(values, at.x, at.y);
    }
    /// `kNoHeight` outside.
    MAQUETTE_HD float nearest(Vec2f place) const {
        const Vec2i cell = cells.cellOf(place);
        return values.contains(cell.x, cell.y) ? values(cell.x, cell.y) : kNoHeight;
    }
};

}  // namespace maps
}  // namespace maquette
