// Makes the maps of a square of rolling land with houses, and gives the time and the memory beside the
// cloud's: bench-map auto|cpu|cuda HECTARES
#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdlib>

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

float heightAt(double x, double y) {
    const bool isHouse = std::fmod(x, 60) < 12 && std::fmod(y, 45) < 9;
    return float(4 * std::sin(x / 50) * std::cos(y / 70) + (isHouse ? 6 : 0));
}

DeviceCloud cloudOf(Backend& backend, double side) {
    const auto across = std::size_t(side / kSpacing);
    DeviceCloud cloud{{backend, across * across}, {backend, across * across}, {}, {backend, across * across}};
    parallelFor(across, [&](std::size_t row) {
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

SparseModel flightOver(double side) {
    SparseModel flight{{synthetic::centredLens(kPhotoWidth, kPhotoHeight, kFocalPx)}};
    const Mat3d down{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
    for (int row = 0; row * kPhotoStep < side; ++row)
        for (int column = 0; column * kPhotoStep < side; ++column)
            flight.photos.push_back(
                {true, 0, {down, -(down * Vec3d{column * kPhotoStep, row * kPhotoStep, kFlyingHeight})}});
    return flight;
}

double peakMegabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return double(usage.ru_maxrss) / 1024;
}

void timeMaps(Backend& backend, double side) {
    const DeviceCloud cloud = cloudOf(backend, side);
    const SparseModel flight = flightOver(side);
    Image<Rgba8> pixels(kPhotoWidth, kPhotoHeight);
    for (Random random(2); Rgba8 & pixel : pixels.pixels)
        pixel = {std::uint8_t(100 + random.below(24)), std::uint8_t(120 + random.below(24)), 80};
    const auto photo = std::make_shared<const DeviceImage<Rgba8>>(backend, pixels);
    const double hostBefore = peakMegabytes(), before = double(backend.bytesInUse());
    double most = 0, surfaceBytes = 0;
    const auto watchMemory = [&] { most = maxOf(most, double(backend.bytesInUse()) - before); };

    const Stopwatch whole;
    std::map<std::size_t, std::shared_ptr<const RasterBlock>> stored;  // A project has them in files.
    std::optional<RasterBuilder<float>> surface, terrain;
    const auto store = [&](std::size_t number, RasterBlock block) {
        for (const std::string& tile : block) surfaceBytes += double(tile.size());
        stored[number] = std::make_shared<const RasterBlock>(std::move(block));
    };
    const auto discard = [](std::size_t, const RasterBlock&) {};
    ElevationSolver elevation(
        backend, cloud, layOutMap({}, sampleOfCloud(backend, cloud), flight, true, {}), true, flight,
        [&](const RasterGrid& grid, Vec2i place, Image<float> top, Image<float> ground) {
            if (!surface) surface.emplace(Vec2i{grid.width, grid.height}, store);
            if (!terrain) terrain.emplace(Vec2i{grid.width, grid.height}, discard);
            surface->add(place, std::move(top));
            terrain->add(place, std::move(ground));
            watchMemory();
        });
    elevation.runToEnd();
    const TiledRaster heights{surface->finish(), [&](std::size_t number) { return stored.at(number); }};
    static_cast<void>(terrain->finish());
    const double elevationSeconds = whole.seconds();

    const RasterGrid grid = elevation.layout().pixels();
    RasterBuilder<Rgba8> colors({grid.width, grid.height}, discard);
    OrthoSolver(
        backend, elevation.layout(), elevation.coarseTerrain(), flight,
        {[&](int level, Vec2i first, Vec2i size) { return heights.window<float>(level, first, size); },
         heights.index.shape.levelCount(), [](const std::vector<int>&, double) {}, [&](int) { return photo; },
         [&](Vec2i place, Image<Rgba8> block) {
             colors.add(place, std::move(block));
             watchMemory();
         }})
        .runToEnd();
    static_cast<void>(colors.finish());
    fmt::print(
        "{} photos, {} points, {} × {} pixels: elevation {:.2f} s, ortho {:.2f} s; "
        "{:.0f} MB on the back end, {:.0f} MB more in the process\n",
        flight.photos.size(), cloud.positions.size(), grid.width, grid.height, elevationSeconds,
        whole.seconds() - elevationSeconds, most / 0x1p20,
        peakMegabytes() - hostBefore - surfaceBytes / 0x1p20);
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    const double hectares = argc == 3 ? std::strtod(argv[2], nullptr) : 0;
    if (!(hectares > 0)) return fmt::print("bench-map auto|cpu|cuda HECTARES\n"), 2;
    maquette::timeMaps(*maquette::chooseBackend(argv[1]).backend, 100 * std::sqrt(hectares));
}
