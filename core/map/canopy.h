#pragma once

#include <map>

#include "core/map/canopy_kernels.h"
#include "core/map/field.h"
#include "core/map/layout.h"
#include "core/map/map_photos.h"

namespace maquette {

struct CanopyOptions {
    bool findsTrees = true;

    [[nodiscard]] std::vector<Setting> settings();
};

namespace maps {

/// Finds the trees that stereo has missed. A crown looks too different from one photo to the next for any of
/// its pixels to match, but over a few square metres all the photos still agree a little more at its height
/// than at any other. So in the cloud's wide gaps each height above the terrain is tried.
class CanopySearch {
public:
    /// What the cloud has given, on the layout's coarse grid. The terrain must outlive the search.
    struct Ground {
        const FieldImage &terrain, &lows, &covered, &outline, &margin;
    };
    /// `cameras` are in the world, and all placed.
    CanopySearch(const MapLayout& layout, const Ground& ground, const SparseModel& cameras, MapPhotos photos);

    [[nodiscard]] bool finished() const { return done_ == tiles_.size(); }
    [[nodiscard]] float progress() const { return finished() ? 1 : float(done_) / float(tiles_.size()); }
    void searchTile();

    /// These require `finished()`. The area is on the sheet; the others require that there is one.
    [[nodiscard]] CanopyFields fields() const;
    [[nodiscard]] const FieldImage& cover() const { return cover_; }
    [[nodiscard]] double area() const { return area_; }

private:
    struct Tile {
        Vec2i first;
        float top = 0;  ///< Of the search, above the terrain.
        std::vector<int> views;
    };
    void planTile(Tile& tile, const Image<float>& searched, const Image<float>& terrain) const;
    void joinCrowns();
    [[nodiscard]] int cellsIn(double metres) const;

    Backend& backend_;
    MapLayout layout_;
    RasterGrid grid_;
    const FieldImage& terrain_;
    MapPhotos photos_;
    std::vector<SheetCamera> cameras_;
    FieldImage gaps_, searched_, cover_, rises_;
    DeviceImage<Crown> crowns_;
    std::vector<Tile> tiles_;
    std::size_t done_ = 0;
    std::map<int, FieldImage> details_;  ///< Of the last tile's views.
    double area_ = 0;
};

}  // namespace maps
}  // namespace maquette
