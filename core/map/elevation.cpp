#include "core/map/elevation.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/map/canopy.h"
#include "core/map/drawing.h"
#include "core/map/height_kernels.h"
#include "core/map/lows.h"
#include "core/map/outline.h"
#include "core/map/picture.h"

namespace maquette {
namespace {

constexpr int kQuantaPerCell = 128;
/// Heights within this many cells of each other lie on one layer: a slope of 45 degrees, and the noise.
constexpr float kLayerInCells = 2.5f;
constexpr int kSmoothings = 2;
constexpr int kHalo = maps::FillGaps::kReach + maps::SmoothFill::kReach +
                      kSmoothings * maps::SmoothLayers::kReach + maps::FinishBlock::kReach;
/// The outline closes bays up to twice this many spacings wide: the shadow of a tree at the map's edge.
constexpr double kBayInSpacings = 100;
/// The share of the work that lies before each phase.
constexpr float kOpenStart = 0.1f, kTerrainStart = 0.2f, kTreesStart = 0.3f, kBlocksStart = 0.45f,
                kContoursStart = 0.97f;

template <class T>
DeviceImage<T> filledImage(Backend& backend, const RasterGrid& grid, std::uint8_t byte) {
    DeviceImage<T> image(backend, grid.width, grid.height);
    image.pixels.fillBytes(byte);
    return image;
}

Image<float> cropped(const Image<float>& image, Vec2i first, Vec2i size) {
    Image<float> part(size.x, size.y);
    for (int y = 0; y < size.y; ++y) std::copy_n(&image(first.x, first.y + y), size.x, &part(0, y));
    return part;
}

}  // namespace

ElevationSolver::ElevationSolver(Backend& backend, const DeviceCloud& cloud, const MapLayout& layout,
                                 bool hasBacks, SparseModel flight, ElevationSink sink,
                                 const ElevationOptions& options)
    : backend_(backend),
      layout_(layout),
      flight_(std::move(flight)),
      sink_(std::move(sink)),
      options_(options),
      points_{cloud.positions,
              cloud.normals,
              cloud.footprints,
              cloud.deviations,
              layout.sheet.sheetFromWorld.as<float>(),
              normalized(layout.sheet.sheetFromWorld.linear.rows[2]).as<float>(),
              hasBacks,
              float(layout.cells.cell / kQuantaPerCell)} {}

ElevationSolver::~ElevationSolver() = default;

CoarseTerrain ElevationSolver::coarseTerrain() const {
    return {terrain_.download(), margin_,
            canopyArea() > 0 ? canopy_->cover().download() : Image<float>(margin_.width, margin_.height)};
}

double ElevationSolver::canopyArea() const {
    return canopy_ ? canopy_->area() : 0;
}

void ElevationSolver::findTreesIn(SparseModel cameras, MapPhotos photos) {
    views_.emplace(std::move(cameras), std::move(photos));
}

StepRecord ElevationSolver::step(Watch watch) {
    const auto snapshot = watch == Watch::Snapshots ? std::make_shared<Snapshot>(Snapshot{"map"}) : nullptr;
    const Phase phase = phase_;
    StepRecord record = phase == Phase::Outline   ? findOutline()
                        : phase == Phase::Open    ? open(watch)
                        : phase == Phase::Terrain ? spanTerrain()
                        : phase == Phase::Trees   ? searchTrees()
                        : phase == Phase::Blocks  ? rasteriseBlock(snapshot.get())
                                                  : traceLines();
    if (snapshot) picture(*snapshot, phase);
    record.snapshot = snapshot;
    return record;
}

Image<float> ElevationSolver::photographed(const Image<float>& lows) const {
    constexpr int kAcross = 160;
    constexpr int kEnoughPhotos = 3;
    const RasterGrid grid = layout_.coarse();
    Image<float> shares(grid.width, grid.height);
    if (flight_.photos.empty()) return shares;
    const int factor = ceilDiv(maxOf(grid.width, grid.height), kAcross);
    const RasterGrid rough = grid.coarser(factor);
    Image<float> heights(rough.width, rough.height, kNoHeight);
    for (int y = 0; y < grid.height; ++y)
        for (int x = 0; x < grid.width; ++x)
            heights(x / factor, y / factor) = std::fmin(heights(x / factor, y / factor), lows(x, y));
    const Image<int> counts =
        overlapOf(flight_, layout_.sheet, rough, maps::spanned({backend_, heights}).download(), 1);
    std::ranges::transform(counts.pixels, heights.pixels.begin(),
                           [](int count) { return count >= kEnoughPhotos ? 1.0f : kNoHeight; });
    const Image<float> smooth =
        maps::blurred({backend_, maps::outlineOf(heights, kAcross / 10)}, 6).download();
    parallelFor(grid.height, [&](std::size_t y) {
        for (int x = 0; x < grid.width; ++x)
            shares(x, int(y)) = sampleBilinear(smooth.view(), (float(x) + 0.5f) / float(factor),
                                               (float(y) + 0.5f) / float(factor));
    });
    return shares;
}

StepRecord ElevationSolver::findOutline() {
    const RasterGrid grid = layout_.coarse();
    maps::CoarseCells cells = maps::coarseCellsOf(backend_, points_, layout_, options_);
    const Image<float> outline =
        maps::outlineOf(cells.covered, int(minOf(std::ceil(kBayInSpacings * layout_.spacing / grid.cell),
                                                 std::ceil(maxOf(grid.width, grid.height) / 16.0))));
    double inside = 0, measured = 0, layered = 0;
    for (std::size_t cell = 0; cell < outline.pixels.size(); ++cell) {
        if (outline.pixels[cell] == 0) cells.lows.pixels[cell] = cells.covered.pixels[cell] = kNoHeight;
        inside += outline.pixels[cell];
        measured += std::isnan(cells.covered.pixels[cell]) ? 0 : 1;
        layered += std::isnan(cells.lows.pixels[cell]) ? 0 : 1;
    }
    if (layered == 0)
        throw Error({.code = "no_map",
                     .subject = "elevation",
                     .cause = "no surface of the cloud faces the map's plane",
                     .remedy = "For a wall, set map.plane=facade. Otherwise set the ground.",
                     .fault = Fault::Job});
    area_ = inside * square(grid.cell);
    filledShare_ = 1 - measured / inside;

    const Image<float> margin = photographed(cells.lows);
    Vec2i first{grid.width, grid.height}, end;
    for (int y = 0; y < grid.height; ++y)
        for (int x = 0; x < grid.width; ++x)
            if (outline(x, y) > 0 || margin(x, y) >= 0.5f) {
                first = lowest(first, {x, y});
                end = highest(end, {x + 1, y + 1});
            }
    const auto cut = [&](const Image<float>& image) {
        return maps::FieldImage(backend_, cropped(image, first, end - first));
    };
    layout_.cells =
        layout_.cells.window(first * layout_.cellsPerCoarse, (end - first) * layout_.cellsPerCoarse);
    outline_ = maps::blurred(cut(outline), 2);
    covered_ = cut(cells.covered);
    margin_ = cropped(margin, first, end - first);
    ground_.emplace(layout_, cut(cells.lows), options_);
    phase_ = Phase::Open;
    return {.phase = "outline", .progress = kOpenStart, .values = {{"filled", filledShare_}}};
}

StepRecord ElevationSolver::open(Watch watch) {
    ground_->openWider();
    if (ground_->hasOpenedAll()) phase_ = Phase::Terrain;
    StepRecord record{.phase = "open",
                      .progress = kOpenStart + (kTerrainStart - kOpenStart) * ground_->progress(),
                      .values = {{"window", ground_->width()}}};
    if (watch != Watch::None)
        record.values.emplace_back("objects",
                                   double(std::ranges::count(ground_->objects().pixels.download(), 1)) *
                                       square(layout_.coarse().cell) / area_);
    return record;
}

StepRecord ElevationSolver::spanTerrain() {
    const RasterGrid grid = layout_.coarse();
    terrain_ = ground_->terrain(points_);
    const int reach = int(minOf(options_.widestObjectM * layout_.metre / 2 / grid.cell, 64.0));
    backdrop_ = maps::FieldImage(backend_, grid.width, grid.height);
    forEachPixel(backend_, grid.width, grid.height,
                 maps::FillBackdrop{ground_->lows().view(), terrain_.view(), reach, backdrop_.view()});
    backdrop_ = maps::blurred(backdrop_, 2);

    Buffer<maps::RunBox> runs(backend_, ceilDiv(points_.positions.count(), maps::kRunLength));
    forEach(backend_, runs.count(), maps::BoundRuns{points_, runs});
    runs_ = runs.download();
    blocks_ = blocksOf({layout_.cells.width, layout_.cells.height});
    if (views_) {
        const maps::FieldImage margin(backend_, margin_);
        canopy_ = std::make_unique<maps::CanopySearch>(
            layout_, maps::CanopySearch::Ground{terrain_, ground_->lows(), covered_, outline_, margin},
            views_->first, std::move(views_->second));
    }
    phase_ = canopy_ && !canopy_->finished() ? Phase::Trees : Phase::Blocks;
    return {.phase = "terrain", .progress = kTreesStart};
}

StepRecord ElevationSolver::searchTrees() {
    canopy_->searchTile();
    if (canopy_->finished()) phase_ = Phase::Blocks;
    return {.phase = "trees", .progress = kTreesStart + (kBlocksStart - kTreesStart) * canopy_->progress()};
}

std::vector<int> ElevationSolver::runsTouching(const RasterGrid& window) const {
    const Vec2d end = window.placeOf({double(window.width), double(window.height)});
    std::vector<int> runs;
    for (int run = 0; run < int(runs_.size()); ++run)
        if (const auto& [low, high] = runs_[run];
            high.x >= window.corner.x && low.x <= end.x && high.y >= end.y && low.y <= window.corner.y)
            runs.push_back(run);
    return runs;
}

StepRecord ElevationSolver::rasteriseBlock(Snapshot* snapshot) {
    const Vec2i place = blocks_[blocksDone_++];
    const RasterGrid block = layout_.cells.block(place), window = block.grown(kHalo);
    const maps::Cells cells(window), coarse(layout_.coarse());
    const maps::Field terrain{coarse, terrain_.view()};
    const auto overWindow = [&](const auto& kernel) {
        forEachPixel(backend_, window.width, window.height, kernel);
    };

    const Buffer<int> runs(backend_, runsTouching(window));
    const maps::BlockPoints points{points_, ground_->bandAround(terrain_), runs, {coarse, covered_.view()},
                                   cells,   {window.width, window.height}};
    auto tops = filledImage<int>(backend_, window, maps::kNoTopByte);
    auto drops = filledImage<maps::Tally>(backend_, window, 0),
         rises = filledImage<maps::Tally>(backend_, window, 0);
    forEach(backend_, runs.count() * maps::kRunLength, maps::FindTops{points, tops.view()});
    forEach(backend_, runs.count() * maps::kRunLength,
            maps::TallyLayers{points, tops.view(), int(kLayerInCells * kQuantaPerCell), drops.view(),
                              rises.view()});

    maps::FieldImage spare(backend_, window.width, window.height),
        heights(backend_, window.width, window.height);
    overWindow(maps::MeanLayers{tops.view(), drops.view(), points_.quantum, spare.view()});
    DeviceImage<std::uint8_t> clearances(backend_, window.width, window.height);
    overWindow(maps::FillGaps{spare.view(),
                              cells,
                              {coarse, outline_.view()},
                              {coarse, backdrop_.view()},
                              heights.view(),
                              clearances.view()});
    for (int stride = maps::SmoothFill::kLongestStride; stride > 0; stride /= 2) {
        overWindow(maps::SmoothFill{heights.view(), clearances.view(), stride, cells.size, spare.view()});
        std::swap(heights, spare);
    }
    if (canopyArea() > 0) overWindow(maps::AddCanopy{canopy_->fields(), cells, heights.view()});
    for (int pass = 0; pass < kSmoothings; ++pass) {
        overWindow(maps::SmoothLayers{heights.view(), kLayerInCells * cells.size, spare.view()});
        std::swap(heights, spare);
    }

    const MapSheet& sheet = layout_.sheet;
    const maps::HeightScale scale{
        float(sheet.origin.z), float(sheet.heightUnit),
        float(std::exp2(std::floor(std::log2(layout_.spacing / std::abs(sheet.heightUnit) / 32))))};
    maps::FieldImage surface(backend_, block.width, block.height),
        ground(backend_, block.width, block.height);
    forEachPixel(backend_, block.width, block.height,
                 maps::FinishBlock{heights.view(),
                                   rises.view(),
                                   cells,
                                   terrain,
                                   {coarse, outline_.view()},
                                   kHalo,
                                   points_.quantum,
                                   scale,
                                   surface.view(),
                                   ground.view()});
    if (snapshot != nullptr) maps::addPicture(backend_, *snapshot, "block", surface.pixels.span(), block);
    sink_(layout_.cells, place, std::move(surface), std::move(ground));
    if (blocksDone_ == blocks_.size()) phase_ = Phase::Contours;
    const float done = float(blocksDone_) / float(blocks_.size());
    return {.phase = "surface",
            .progress = kBlocksStart + (kContoursStart - kBlocksStart) * done,
            .values = {{"blocks", double(blocksDone_)}}};
}

Image<float> ElevationSolver::withinOutline(const maps::FieldImage& heights) const {
    Image<float> image = heights.download();
    const std::vector<float> outline = outline_.pixels.download();
    for (std::size_t i = 0; i < outline.size(); ++i)
        image.pixels[i] =
            outline[i] < 0.5f ? kNoHeight : float(layout_.sheet.mapOf({0, 0, image.pixels[i]}).z);
    return image;
}

StepRecord ElevationSolver::traceLines() {
    constexpr int kBlurs = 4;  // Contours follow the land, not its furrows.
    constexpr double kNoiseInSpacings = 2;
    contours_ = traceContours(withinOutline(maps::blurred(terrain_, kBlurs)), layout_.coarse(),
                              options_.contourInterval,
                              kNoiseInSpacings * layout_.spacing / std::abs(layout_.sheet.heightUnit));
    phase_ = Phase::Done;
    return {.phase = "contours", .progress = 1, .values = {{"contours", double(contours_.lines.size())}}};
}

void ElevationSolver::picture(Snapshot& snapshot, Phase phase) const {
    const RasterGrid grid = layout_.coarse();
    const bool isSpanned = phase >= Phase::Terrain;
    maps::addPicture(backend_, snapshot, "heights",
                     withinOutline(isSpanned ? terrain_ : ground_->lows()).pixels, grid);
    if (phase == Phase::Open)
        snapshot.add(backend_, "objects", ground_->objects().pixels.span(), grid.height);
    snapshot.add(backend_, "sheet", std::vector{layout_.sheet});
}

}  // namespace maquette
