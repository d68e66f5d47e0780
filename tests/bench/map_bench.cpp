// Makes the maps of rolling land with houses, and then of ten times as much. It gives the time, and the
// memory beside the cloud's: bench-map auto|cpu|cuda HECTARES
#include <fmt/core.h>
#include <malloc.h>

#include <cstdlib>
#include <ctime>
#include <thread>

#include "app/backends.h"
#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/io/tiled_raster.h"
#include "core/map/elevation.h"
#include "core/map/ortho.h"
#include "core/synthetic/render.h"

namespace maquette {
namespace {

// A pixel is 5 cm, and the cloud has a point for every four.
constexpr double kFlyingHeight = 60, kFocalPx = 1200, kSpacing = 0.1, kPhotoStep = 25;
constexpr int kPhotoWidth = 1600, kPhotoHeight = 1200;
/// As many as the stage holds.
constexpr std::size_t kHeldPhotos = 32;

float heightAt(double x, double y) {
    const bool isHouse = std::fmod(x, 60) < 12 && std::fmod(y, 45) < 9;
    return float(4 * std::sin(x / 50) * std::cos(y / 70) + (isHouse ? 6 : 0));
}

/// A site's sides are counted in steps between photos, so that points and photos grow exactly with its area.
DeviceCloud cloudOf(Backend& backend, Vec2i site) {
    const auto perStep = std::size_t(std::lround(kPhotoStep / kSpacing));
    const std::size_t across = site.x * perStep, down = site.y * perStep;
    DeviceCloud cloud{{backend, across * down}, {backend, across * down}, {}, {backend, across * down}};
    parallelFor(down, [&](std::size_t row) {
        std::vector<Vec3f> positions;
        Random random(1, row);
        for (std::size_t column = 0; column < across; ++column) {
            const double x = (double(column) + random.uniform()) * kSpacing,
                         y = (double(row) + random.uniform()) * kSpacing;
            positions.push_back({float(x), float(y), heightAt(x, y) + random.uniform(-0.05f, 0.05f)});
        }
        cloud.positions.upload(positions, row * across);
        cloud.normals.upload(std::vector(across, Vec3f{0, 0, 1}), row * across);
        cloud.footprints.upload(std::vector(across, float(kSpacing)), row * across);
    });
    return cloud;
}

SparseModel flightOver(Vec2i site) {
    SparseModel flight{{synthetic::centredLens(kPhotoWidth, kPhotoHeight, kFocalPx)}};
    const Mat3d down{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
    for (int row = 0; row < site.y; ++row)
        for (int column = 0; column < site.x; ++column)
            flight.photos.push_back({true,
                                     0,
                                     {down, -(down * Vec3d{(column + 0.5) * kPhotoStep,
                                                           (row + 0.5) * kPhotoStep, kFlyingHeight})}});
    return flight;
}

/// Watches what the process and the card hold beyond what they held at first.
class MemoryWatch {
public:
    explicit MemoryWatch(const Backend& backend) : backend_(backend), before_(bytesHeld()) {}

    [[nodiscard]] double mostBytes() const { return most_; }
    std::atomic<double> bytesInFiles = 0;  ///< What a project would have on the disk.

private:
    [[nodiscard]] double bytesHeld() const {
        const auto heap = mallinfo2();
        return double(heap.uordblks + heap.hblkhd) - bytesInFiles +
               double(backend_.kind() == BackendKind::Cpu ? 0 : backend_.bytesInUse());
    }

    const Backend& backend_;
    double before_;
    std::atomic<double> most_ = 0;
    std::jthread watcher_{[this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(5)))
            most_ = maxOf<double>(most_, bytesHeld() - before_);
    }};
};

struct MapCost {
    double seconds = 0, processorSeconds = 0, bytes = 0;
};

MapCost costOfMaps(Backend& backend, Vec2i site) {
    const DeviceCloud cloud = cloudOf(backend, site);
    const SparseModel flight = flightOver(site);
    Image<Rgba8> pixels(kPhotoWidth, kPhotoHeight);
    for (Random random(2); Rgba8 & pixel : pixels.pixels)
        pixel = {std::uint8_t(100 + random.below(24)), std::uint8_t(120 + random.below(24)), 80};
    MemoryWatch memory(backend);
    const std::clock_t start = std::clock();
    const Stopwatch whole;
    std::map<std::size_t, std::shared_ptr<const RasterBlock>> stored;  // A project has them in files.
    std::optional<RasterBuilder<float>> surface, terrain;
    const auto store = [&](std::size_t number, RasterBlock block) {
        for (const std::string& tile : block) memory.bytesInFiles += double(tile.size());
        stored[number] = std::make_shared<const RasterBlock>(std::move(block));
    };
    const auto discard = [](std::size_t, const RasterBlock&) {};
    std::optional<ElevationSolver> elevation;
    elevation.emplace(
        backend, cloud, layOutMap({}, sampleOfCloud(backend, cloud), flight, true, {}), true, flight,
        [&](const RasterGrid& grid, Vec2i place, DeviceImage<float> top, DeviceImage<float> ground) {
            if (!surface) surface.emplace(Vec2i{grid.width, grid.height}, store);
            if (!terrain) terrain.emplace(Vec2i{grid.width, grid.height}, discard);
            surface->add(place, std::move(top));
            terrain->add(place, std::move(ground));
        });
    elevation->runToEnd();
    const TiledRaster heights{surface->finish(), [&](std::size_t number) { return stored.at(number); }};
    static_cast<void>(terrain->finish());
    const MapLayout layout = elevation->layout();
    const CoarseTerrain coarse = elevation->coarseTerrain();
    elevation.reset();
    const double elevationSeconds = whole.seconds(), elevationBytes = memory.mostBytes();

    const RasterGrid grid = layout.pixels();
    RasterBuilder<Rgba8> colors({grid.width, grid.height}, discard);
    std::deque<std::pair<int, std::shared_ptr<const DeviceImage<Rgba8>>>> held;
    const auto photoOf = [&](int view) {
        for (const auto& [own, photo] : held)
            if (own == view) return photo;
        if (held.size() == kHeldPhotos) held.pop_front();
        return held.emplace_back(view, std::make_shared<const DeviceImage<Rgba8>>(backend, pixels)).second;
    };
    OrthoSolver(
        backend, layout, coarse, flight,
        {[&](int level, Vec2i first, Vec2i size) { return heights.window<float>(level, first, size); },
         heights.index.shape.levelCount(),
         {[](const std::vector<int>&, double) {}, photoOf},
         [&](Vec2i place, DeviceImage<Rgba8> block) { colors.add(place, std::move(block)); }})
        .runToEnd();
    static_cast<void>(colors.finish());
    const MapCost cost{whole.seconds(), double(std::clock() - start) / CLOCKS_PER_SEC, memory.mostBytes()};
    fmt::print(
        "{} photos, {} points, {} × {} pixels: elevation {:.2f} s and {:.0f} MB; both {:.2f} s, {:.2f} s of "
        "processor time and {:.0f} MB\n",
        flight.photos.size(), cloud.positions.size(), grid.width, grid.height, elevationSeconds,
        elevationBytes / 0x1p20, cost.seconds, cost.processorSeconds, cost.bytes / 0x1p20);
    return cost;
}

void compareAreas(Backend& backend, double hectares) {
    const int side = maxOf(1, int(std::lround(100 * std::sqrt(hectares) / kPhotoStep)));
    // A card loads each kernel when it is first used.
    if (backend.kind() != BackendKind::Cpu) static_cast<void>(costOfMaps(backend, {2, 2}));
    const MapCost small = costOfMaps(backend, {side, side}),
                  large = costOfMaps(backend, {5 * side, 2 * side});
    fmt::print("Ten times the area: {:.1f} times the time, {:.1f} the processor time, {:.2f} the memory\n",
               large.seconds / small.seconds, large.processorSeconds / small.processorSeconds,
               large.bytes / small.bytes);
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    const double hectares = argc == 3 ? std::strtod(argv[2], nullptr) : 0;
    if (!(hectares > 0)) return fmt::print("bench-map auto|cpu|cuda HECTARES\n"), 2;
    maquette::compareAreas(*maquette::chooseBackend(argv[1]).backend, hectares);
}
