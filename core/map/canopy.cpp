#include "core/map/canopy.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/map/outline.h"

namespace maquette {

std::vector<Setting> CanopyOptions::settings() {
    return {flagSetting("map.find_trees", findsTrees,
                        "Where the cloud has wide gaps, looks in the photos for the rough height of trees.")};
}

namespace maps {
namespace {

constexpr int kTileSide = 64;
/// Lower things are not trees, and stereo finds them.
constexpr double kLeastRiseM = 2, kTallestM = 45;
/// At the rim of a flight, bare ground may be found a few metres above the terrain, which is a guess there.
constexpr double kLeastWoodM = 5;
/// Nearer to the cameras than the rest of the way, photos no longer overlap.
constexpr float kTallestInFlyingHeights = 0.6f;
/// A narrower gap is the shadow of a wall. A crown reaches beyond the gap that it leaves.
constexpr double kLeastGapRadiusM = 0.8, kOverhangM = 1.6;
/// The deviation of the blur that joins crowns into one canopy.
constexpr double kJoinedRadiusM = 3;
/// In the flattest view, a step of this many cells shifts a photo by two samples.
constexpr float kStepInCells = 0.5f;
constexpr int kMostLevels = 128;

}  // namespace

CanopySearch::CanopySearch(const MapLayout& layout, const Ground& ground, const SparseModel& cameras,
                           MapPhotos photos)
    : backend_(*ground.terrain.pixels.backend()),
      layout_(layout),
      grid_(layout.coarse()),
      terrain_(ground.terrain),
      photos_(std::move(photos)),
      gaps_(backend_, grid_.width, grid_.height),
      searched_(backend_, grid_.width, grid_.height) {
    for (int view = 0; view < int(cameras.photos.size()); ++view)
        cameras_.emplace_back(cameras.lensOf(view), cameras.photos[view].cameraFromWorld,
                              layout.sheet.sheetFromWorld);
    forEachPixel(backend_, grid_.width, grid_.height,
                 MarkGaps{ground.covered.view(), ground.outline.view(), ground.margin.view(), gaps_.view()});
    const FieldImage around =
        dilated(eroded(gaps_, cellsIn(kLeastGapRadiusM)), cellsIn(kLeastGapRadiusM + kOverhangM));
    forEachPixel(backend_, grid_.width, grid_.height,
                 SpareRoofs{around.view(), ground.lows.view(), terrain_.view(),
                            float(kLeastRiseM * layout.metre), searched_.view()});

    const Image<float> searched = searched_.download(), terrain = terrain_.download();
    // In the order of blocks, so that a tile shares most of its photos with the last.
    for (const Vec2i place : blocksOf(Vec2i{grid_.width, grid_.height} * (kMapBlockSide / kTileSide)))
        tiles_.push_back({place * kTileSide});
    parallelFor(tiles_.size(), [&](std::size_t tile) { planTile(tiles_[tile], searched, terrain); });
    std::erase_if(tiles_, [](const Tile& tile) { return tile.views.size() < 2; });
    if (tiles_.empty()) return;
    std::vector<int> order, held;
    for (const Tile& tile : tiles_)
        std::ranges::set_difference(tile.views, std::exchange(held, tile.views), std::back_inserter(order));
    photos_.expect(order, minOf(1.0, layout.groundResolution * CompareHeights::kSide / grid_.cell));
    crowns_ = DeviceImage<Crown>(backend_, grid_.width, grid_.height);
    crowns_.pixels.fillBytes(0);
}

int CanopySearch::cellsIn(double metres) const {
    constexpr int kMostCells = 8;  // Only a map of a few metres has cells so small.
    return int(clampTo<double>(std::round(metres * layout_.metre / grid_.cell), 1, kMostCells));
}

void CanopySearch::planTile(Tile& tile, const Image<float>& searched, const Image<float>& terrain) const {
    std::vector<Vec3f> places;
    for (int y = tile.first.y; y < minOf(tile.first.y + kTileSide, grid_.height); ++y)
        for (int x = tile.first.x; x < minOf(tile.first.x + kTileSide, grid_.width); ++x)
            if (const Vec2f flat = Cells(grid_).centre(x, y); searched(x, y) != 0)
                places.push_back({flat.x, flat.y, terrain(x, y)});
    constexpr std::size_t kEnoughPlaces = 50;
    places = thinned(places, kEnoughPlaces);
    const MapWarpf worldFromSheet = layout_.sheet.worldFromSheet.as<float>();
    std::vector<float> flyingHeights;
    for (int view = 0; view < int(cameras_.size()); ++view) {
        const auto seen = std::ranges::find_if(places, [&](Vec3f place) {
            const Vec3f ray = cameras_[view].eye - place;
            Vec2f pixel;
            return norm(Vec2f{ray.x, ray.y}) < CompareHeights::kMostLean * ray.z &&
                   cameras_[view].frames(worldFromSheet(place), pixel);
        });
        if (seen == places.end()) continue;
        tile.views.push_back(view);
        flyingHeights.push_back(cameras_[view].eye.z - seen->z);
    }
    tile.top = minOf(float(kTallestM * layout_.metre), kTallestInFlyingHeights * median(flyingHeights));
}

void CanopySearch::searchTile() {
    const Tile& tile = tiles_[done_++];
    std::erase_if(details_,
                  [&](const auto& entry) { return !std::ranges::binary_search(tile.views, entry.first); });
    std::vector<CanopyView> views;
    for (const int view : tile.views) {
        FieldImage& detail = details_[view];
        if (detail.pixels.empty()) {
            const auto photo = photos_.get(view);
            detail = FieldImage(backend_, photo->width, photo->height);
            forEachPixel(backend_, detail.width, detail.height, TakeDetail{photo->view(), detail.view()});
        }
        views.push_back({cameras_[view], detail.view()});
    }
    const Buffer<CanopyView> onDevice(backend_, views);
    const float step = maxOf(kStepInCells * float(grid_.cell), tile.top / kMostLevels);
    CanopyVolume volume{
        tile.first - Vec2i{1, 1}, {kTileSide + 2, kTileSide + 2}, int(tile.top / step) + 1, step};
    Buffer<Agreement> values(backend_, std::size_t(volume.size.x) * volume.size.y * volume.levels);
    volume.values = values;
    forEach(backend_, values.count(),
            CompareHeights{onDevice,
                           {Cells(grid_), terrain_.view()},
                           searched_.view(),
                           layout_.sheet.worldFromSheet.as<float>(),
                           volume});
    forEachPixel(backend_, kTileSide, kTileSide, FindCrowns{volume, searched_.view(), crowns_.view()});
    if (finished()) joinCrowns();
}

void CanopySearch::joinCrowns() {
    details_.clear();
    std::vector<float> chances;
    for (const Crown& crown : crowns_.pixels.download())
        if (crown.chance > 0) chances.push_back(crown.chance);
    FieldImage rises(backend_, grid_.width, grid_.height), isKept(backend_, grid_.width, grid_.height);
    forEachPixel(backend_, grid_.width, grid_.height,
                 KeepCrowns{crowns_.view(), float(kLeastRiseM * layout_.metre), median(chances), rises.view(),
                            isKept.view()});
    crowns_ = {};
    // A gap among many crowns is there because of them. Photos of unlike places, as of choppy water,
    // reach half of the second share.
    constexpr float kAmongCrowns = 0.035f, kBeyondChance = 0.24f;  // Shares of the cells around.
    const Image<float> density = blurred(isKept, 2 * square(cellsIn(kJoinedRadiusM))).download(),
                       gaps = gaps_.download();
    const std::vector<float> found = rises.pixels.download();
    Image<float> cover(grid_.width, grid_.height);
    for (const std::vector<int>& wood : regionsOf(
             {grid_.width, grid_.height}, [&](int cell) { return density.pixels[cell] > kAmongCrowns; },
             [](int, int) { return true; })) {
        if (std::ranges::none_of(wood, [&](int cell) { return density.pixels[cell] > kBeyondChance; }))
            continue;
        std::vector<float> own;
        for (const int cell : wood)
            if (!std::isnan(found[cell])) own.push_back(found[cell]);
        if (median(own) < kLeastWoodM * layout_.metre) continue;
        for (const int cell : wood) {
            cover.pixels[cell] = gaps.pixels[cell];
            area_ += gaps.pixels[cell] * square(grid_.cell);
        }
    }
    if (area_ == 0) return;
    cover_ = blurred({backend_, cover}, 2);
    rises_ = blurred(spanned(rises), 1);
}

CanopyFields CanopySearch::fields() const {
    const Cells cells(grid_);
    return {{cells, cover_.view()}, {cells, rises_.view()}, {cells, terrain_.view()}};
}

}  // namespace maps
}  // namespace maquette
