#include "core/map/ortho.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/map/levelling.h"
#include "core/map/paint_kernels.h"
#include "core/map/picture.h"
#include "core/map/point_kernels.h"

namespace maquette {
namespace {

/// Seams are placed, and blended, to within a cell of the plan.
constexpr double kPlanCellInPixels = 6, kMostPlanCells = 1.2e6;
/// Around a block, what stands in the way is looked up in the fine surface for so many cells.
constexpr int kHalo = 96;
constexpr std::size_t kSamplesPerPhoto = 300, kMostSamples = 300'000;
constexpr int kSeamSteps = 12;
/// Lower than a car.
constexpr double kObjectHeightM = 1;
/// The share of the work that lies before each phase.
constexpr float kLevelStart = 0.2f, kSeamsStart = 0.25f, kPaintStart = 0.3f;

[[noreturn]] void refuse(const std::string& cause, const std::string& remedy) {
    throw Error(
        {.code = "no_map", .subject = "ortho", .cause = cause, .remedy = remedy, .fault = Fault::Job});
}

[[noreturn]] void refuseUnseen() {
    refuse("no photo looks at the map's plane",
           "For a wall, set map.plane=facade. Otherwise set the ground.");
}

}  // namespace

OrthoSolver::OrthoSolver(Backend& backend, const MapLayout& layout, const CoarseTerrain& terrain,
                         const SparseModel& cameras, OrthoSources sources, const OrthoOptions& options)
    : backend_(backend),
      layout_(layout),
      sources_(std::move(sources)),
      options_(options),
      worldFromSheet_(layout.sheet.worldFromSheet.as<float>()),
      grid_(layout.cells),
      terrain_(backend, terrain.heights),
      margin_(backend, terrain.margin),
      canopy_(backend, terrain.canopy) {
    if (cameras.photos.size() >= maps::kNoView) refuse("it takes at most 65,534 photos", "Split the flight.");
    int level = 0;
    for (; level + 1 < sources_.surfaceLevels &&
           (grid_.cell < kPlanCellInPixels * layout.groundResolution || grid_.count() > kMostPlanCells);
         ++level)
        grid_ = grid_.coarser(2);
    heights_ = onSheet(sources_.surface(level, {}, {grid_.width, grid_.height}), level, {});
    std::vector<float> known = heights_.pixels.download();
    std::erase_if(known, [](float height) { return std::isnan(height); });
    surfaceCells_ = double(known.size());
    if (known.empty()) refuseUnseen();
    const auto [lowest, highest] = std::ranges::minmax(known);
    ceiling_ = maps::dilated(
        heights_, int(minOf(double(highest - lowest) / grid_.cell + 2, double(grid_.width + grid_.height))));
    candidates_ = DeviceImage<maps::Candidates>(backend, grid_.width, grid_.height);
    candidates_.pixels.fillBytes(0xff);
    placeCameras(cameras, lowest, highest);
    if (footprints_.empty()) refuseUnseen();
    std::vector<int> views;
    for (const Footprint& footprint : footprints_) views.push_back(footprint.view);
    sources_.photos.expect(views, minOf(1.0, layout.groundResolution / grid_.cell));
}

maps::FieldImage OrthoSolver::onSheet(const Image<float>& surface, int level, Vec2i first) const {
    const Vec2i size{surface.width, surface.height};
    maps::FieldImage heights(backend_, surface);
    const maps::Cells coarse(layout_.coarse());
    forEachPixel(backend_, size.x, size.y,
                 maps::ExtendSurface{maps::Cells(layout_.cells.coarser(1 << level).window(first, size)),
                                     float(layout_.sheet.origin.z),
                                     float(layout_.sheet.heightUnit),
                                     {coarse, terrain_.view()},
                                     {coarse, margin_.view()},
                                     {coarse, canopy_.view()},
                                     heights.view()});
    return heights;
}

void OrthoSolver::placeCameras(const SparseModel& cameras, float lowest, float highest) {
    constexpr int kSteps = 4;      // Along each side of the frame.
    constexpr double kMargin = 2;  // In cells.
    const MapWarp& sheetFromWorld = layout_.sheet.sheetFromWorld;
    for (int view = 0; view < int(cameras.photos.size()); ++view) {
        const Lensd& lens = cameras.lensOf(view);
        const Rigid3d& pose = cameras.photos[view].cameraFromWorld;
        const Vec3d eye = sheetFromWorld(pose.centre());
        Vec2d low{HUGE_VAL, HUGE_VAL}, high = -low;
        for (int i = 0; i < square(kSteps + 1); ++i) {
            const Vec2i node{i % (kSteps + 1), i / (kSteps + 1)};
            const Vec3d bearing =
                lens.bearing(Vec2d{double(lens.width) * node.x, double(lens.height) * node.y} / kSteps);
            const Vec3d ray = sheetFromWorld.linear * transposedTimes(pose.rotation, bearing);
            const Vec2d way{ray.x, ray.y};
            for (const double height : {lowest, highest}) {
                const double along =
                    maxOf(eye.z - height, 0.0) / maxOf(-ray.z, norm(way) / maps::kMostLean + 1e-12);
                const Vec2d at = grid_.cellAt(Vec2d{eye.x, eye.y} + way * along);
                low = Vec2d{minOf(low.x, at.x - kMargin), minOf(low.y, at.y - kMargin)};
                high = Vec2d{maxOf(high.x, at.x + kMargin), maxOf(high.y, at.y + kMargin)};
            }
        }
        hostCameras_.push_back({{lens, pose, sheetFromWorld}});
        const auto within = [&](Vec2d at) {
            return Vec2i{int(clampTo<double>(at.x, 0, grid_.width)),
                         int(clampTo<double>(at.y, 0, grid_.height))};
        };
        const Vec2i size = within(high) - within(low);
        if (eye.z > lowest && size.x > 0 && size.y > 0) footprints_.push_back({view, within(low), size});
    }
    cameras_ = Buffer<maps::MapCamera>(backend_, hostCameras_);
}

maps::PlanCells OrthoSolver::planView() const {
    return {{maps::Cells(grid_), heights_.view()}, worldFromSheet_, cameras_, candidates_.view()};
}

maps::Relief OrthoSolver::relief() const {
    const maps::Field plan{maps::Cells(grid_), heights_.view()};
    return {plan, plan.values, plan, {plan.cells, ceiling_.view()}};
}

StepRecord OrthoSolver::step(Watch watch) {
    const auto snapshot = watch == Watch::Snapshots ? std::make_shared<Snapshot>(Snapshot{"map"}) : nullptr;
    const Phase phase = phase_;
    StepRecord record = phase == Phase::Survey  ? surveyPhoto()
                        : phase == Phase::Level ? level()
                        : phase == Phase::Seams ? findSeams(watch)
                                                : paintBlock(snapshot.get());
    if (snapshot) picture(*snapshot, phase);
    record.snapshot = snapshot;
    return record;
}

StepRecord OrthoSolver::surveyPhoto() {
    const auto [view, first, size] = footprints_[done_++];
    const auto photo = sources_.photos.get(view);
    forEachPixel(backend_, size.x, size.y,
                 maps::SurveyPhoto{cameras_, view, photo->view(), relief(), worldFromSheet_, first,
                                   candidates_.view()});
    if (done_ == footprints_.size()) phase_ = Phase::Level;
    return {
        .phase = "survey", .progress = kLevelStart * float(done_) / float(footprints_.size()), .photo = view};
}

StepRecord OrthoSolver::level() {
    Buffer<texture::FaceSample> onDevice(
        backend_, std::min({kSamplesPerPhoto * footprints_.size() * candidates_.pixels.size() /
                                std::size_t(surfaceCells_),
                            kMostSamples, candidates_.pixels.size()}));
    forEach(backend_, onDevice.count(), maps::SamplePlan{planView(), onDevice});
    std::vector<texture::FaceSample> samples = std::exchange(onDevice, {}).download();
    std::erase_if(samples, [](const texture::FaceSample& sample) { return sample.candidates.count() < 2; });
    const double before = maps::colorStepOf(samples, hostCameras_);
    if (options_.levelsExposure) maps::levelCameras(samples, hostCameras_);
    cameras_.upload(hostCameras_);
    figures_.colorStep = maps::colorStepOf(samples, hostCameras_);
    phase_ = Phase::Seams;
    return {.phase = "level",
            .progress = kSeamsStart,
            .values = {{"color_step", figures_.colorStep}, {"color_step_before", before}}};
}

StepRecord OrthoSolver::findSeams(Watch watch) {
    if (!flood_) {
        DeviceImage<maps::SeamCell> cells(backend_, grid_.width, grid_.height);
        const double objectHeight = maxOf(kObjectHeightM * layout_.metre, 4 * layout_.spacing);
        forEachPixel(backend_, grid_.width, grid_.height,
                     maps::JudgeSeams{planView(),
                                      {maps::Cells(layout_.coarse()), terrain_.view()},
                                      float(objectHeight),
                                      cells.view()});
        flood_.emplace(std::exchange(cells, {}).download(), int(hostCameras_.size()));
    }
    flood_->flood(watch == Watch::None ? 1 : 1.0 / kSeamSteps);
    labels_ = DeviceImage<std::uint16_t>(backend_, flood_->labels());
    StepRecord record{.phase = "seams",
                      .progress = kSeamsStart + (kPaintStart - kSeamsStart) * flood_->progress()};
    if (watch != Watch::None) {
        const auto [all, raised] = flood_->countSeams();
        record.values = {{"seam_length", all * grid_.cell},
                         {"seams_on_objects", double(raised) / maxOf(all, 1)}};
    }
    if (flood_->finished()) planPainting();
    return record;
}

void OrthoSolver::planPainting() {
    const Image<std::uint16_t>& labels = flood_->labels();
    const RasterGrid pixels = layout_.pixels();
    for (const Vec2i place : blocksOf({pixels.width, pixels.height})) blocks_.push_back({place});
    std::vector<std::set<int>> viewsOfBlocks(blocks_.size());
    parallelFor(blocks_.size(), [&](std::size_t index) {
        const RasterGrid block = pixels.block(blocks_[index].place);
        const Vec2i first = grid_.cellAt(block.corner).as<int>() - Vec2i{1, 1};
        const Vec2i last =
            grid_.cellAt(block.placeOf({double(block.width), double(block.height)})).as<int>() + Vec2i{1, 1};
        std::set<int>& views = viewsOfBlocks[index];
        for (int y = first.y; y <= last.y; ++y)
            for (int x = first.x; x <= last.x; ++x) views.insert(labels.view().clamped(x, y));
        views.erase(maps::kNoView);
        blocks_[index].isSeen = !views.empty();
    });
    std::vector<int> order;
    for (const std::set<int>& views : viewsOfBlocks) order.insert(order.end(), views.begin(), views.end());
    if (order.empty()) refuseUnseen();
    figures_.photosUsed = int(std::set(order.begin(), order.end()).size());
    figures_.unseenShare =
        1 - (grid_.count() - double(std::ranges::count(labels.pixels, maps::kNoView))) / surfaceCells_;
    // A photo much finer than the map would alias.
    constexpr double kMostFiner = 1.4;
    const double finer = pixels.cell / layout_.groundResolution;
    sources_.photos.expect(order, finer > kMostFiner ? 1 / finer : 1);
    flood_.reset();
    done_ = 0;
    phase_ = Phase::Paint;
}

std::pair<Vec2i, Vec2i> OrthoSolver::cellsUnder(Vec2i place) const {
    const RasterGrid block = layout_.pixels().block(place);
    const Vec2i corner = place * kMapBlockSide, first = corner / layout_.pixelsPerCell - Vec2i{1, 1};
    return {first, (corner + Vec2i{block.width, block.height}) / layout_.pixelsPerCell + Vec2i{2, 2} - first};
}

Image<float> OrthoSolver::nextSurface() {
    // A block's surface is nine tiles at most, which take the host longer to unpack than a card to paint.
    constexpr int kThreadsEach = 4;
    const std::size_t ahead = 1 + threadCount() / kThreadsEach;
    for (; requested_ < blocks_.size() && surfaces_.size() < ahead; ++requested_) {
        if (!blocks_[requested_].isSeen) continue;
        const auto [first, size] = cellsUnder(blocks_[requested_].place);
        surfaces_.push_back(std::async(ahead > 1 ? std::launch::async : std::launch::deferred,
                                       sources_.surface, 0, first - Vec2i{kHalo, kHalo},
                                       size + Vec2i{kHalo, kHalo} * 2));
    }
    std::future<Image<float>> next = std::move(surfaces_.front());
    surfaces_.pop_front();
    return next.get();
}

StepRecord OrthoSolver::paintBlock(Snapshot* snapshot) {
    const auto [place, isSeen] = blocks_[done_++];
    auto [colors, used] = isSeen ? paint(place) : std::pair<DeviceImage<Rgba8>, int>();
    if (snapshot != nullptr && isSeen)
        maps::addPicture(backend_, *snapshot, "block", colors.pixels.span(), layout_.pixels().block(place));
    sources_.sink(place, std::move(colors));
    if (done_ == blocks_.size()) phase_ = Phase::Done;
    return {.phase = "paint",
            .progress = kPaintStart + (1 - kPaintStart) * float(done_) / float(blocks_.size()),
            .values = {{"photos", double(used)}}};
}

std::pair<DeviceImage<Rgba8>, int> OrthoSolver::paint(Vec2i place) {
    const RasterGrid block = layout_.pixels().block(place);
    const int factor = layout_.pixelsPerCell;
    const Vec2i corner = place * kMapBlockSide;
    const auto [first, size] = cellsUnder(place);
    const RasterGrid cells = layout_.cells.window(first, size), window = cells.grown(kHalo);
    const maps::FieldImage surface = onSheet(nextSurface(), 0, first - Vec2i{kHalo, kHalo});
    maps::Relief around = relief();
    around.near = {maps::Cells(window), surface.view()};
    const maps::FieldImage widened = maps::dilated(surface, maps::Relief::kDoubtInCells);
    around.widened = widened.view();

    DeviceImage<maps::ViewMix> cellMixes(backend_, size.x, size.y),
        mixes(backend_, block.width, block.height);
    Buffer<maps::ViewUse> uses(backend_, hostCameras_.size());
    uses.fillBytes(maps::kNoLowByte);
    forEachPixel(backend_, size.x, size.y,
                 maps::ChooseViews{planView(), labels_.view(), around, kHalo, cellMixes.view(), uses});
    const std::vector<maps::ViewUse> hostUses = uses.download();
    const auto used =
        std::ranges::count_if(hostUses, [](const maps::ViewUse& use) { return use.left != maps::kNoLow; });
    maps::FieldImage heights(backend_, block.width, block.height);
    forEachPixel(backend_, used > 0 ? block.width : 0, block.height,
                 maps::PlacePixels{{maps::Cells(cells), surface.view().region(kHalo, kHalo, size.x, size.y)},
                                   cellMixes.view(),
                                   maps::Cells(block),
                                   heights.view(),
                                   mixes.view()});

    DeviceImage<Vec4f> sums(backend_, block.width, block.height);
    sums.pixels.fillBytes(0);
    for (int view = -1; const maps::ViewUse& use : hostUses) {
        ++view;
        if (use.left == maps::kNoLow) continue;
        const Vec2i from = highest((first + Vec2i{use.left - 1, use.top - 1}) * factor - corner, Vec2i{});
        const Vec2i to = lowest((first + Vec2i{2 - use.minusRight, 2 - use.minusBottom}) * factor - corner,
                                Vec2i{block.width, block.height});
        const auto photo = sources_.photos.get(view);
        forEachPixel(backend_, to.x - from.x, to.y - from.y,
                     maps::PaintPhoto{cameras_, view, photo->view(), worldFromSheet_, maps::Cells(block),
                                      from, heights.view(), mixes.view(), sums.view()});
    }
    DeviceImage<Rgba8> colors(backend_, block.width, block.height);
    forEachPixel(backend_, block.width, block.height, maps::FinishPixels{sums.view(), colors.view()});
    return {std::move(colors), int(used)};
}

void OrthoSolver::picture(Snapshot& snapshot, Phase phase) const {
    DeviceImage<Rgba8> colors(backend_, grid_.width, grid_.height);
    forEachPixel(backend_, grid_.width, grid_.height,
                 maps::PicturePlan{planView(), labels_.view(), phase >= Phase::Seams, colors.view()});
    maps::addPicture(backend_, snapshot, "colors", colors.pixels.span(), grid_);
    snapshot.add(backend_, "sheet", std::vector{layout_.sheet});
}

}  // namespace maquette
