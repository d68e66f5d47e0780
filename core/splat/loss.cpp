#include "core/splat/loss.h"

#include "core/base/error.h"
#include "core/base/launch.h"

namespace maquette::splat {
namespace {

template <class Job>
void runTiles(const Job& job) {
    using Tile = WindowTile<Job>;
    const int columns = ceilDiv(job.pair.photo.width, Tile::kWidth);
    const auto each = [](int width, int height, const auto& body) {
        for (int y = 0; y < height; ++y)
            for (int x = 0; x < width; ++x) body(x, y);
    };
    parallelFor(ceilDiv(job.pair.photo.height, Tile::kHeight), [&](std::size_t row) {
        vectorised([&] {
            const Job local = job;
            Tile tile;
            for (int column = 0; column < columns; ++column)
                for (int channel = 0; channel < 3; ++channel)
                    tile.run(each, local, {column, int(row)}, channel);
        });
    });
}

}  // namespace

void MeasureSsim::runOnCpu() const {
    runTiles(*this);
}

void SpreadSsim::runOnCpu() const {
    runTiles(*this);
}

void PhotoLoss::measure(const PicturePair& pair) {
    const int width = pair.photo.width, height = pair.photo.height;
    if (width != gradient_.width || height != gradient_.height) {
        maps_ = {backend_, width, 3 * height};
        gradient_ = {backend_, width, height};
    }
    const SsimMaps maps{maps_.view()};
    runTuned(backend_, MeasureSsim{pair, maps});
    runTuned(backend_, SpreadSsim{pair, maps, gradient_.view()});
    sumOver(backend_, width * height, SumLoss{pair, maps, gradient_.view()}, total_.span());
}

std::optional<double> psnrOf(const DeviceImage<Rgba8>& drawn, const DeviceImage<Rgba8>& photo) {
    constexpr double kLeastError = 1e-10;
    require(drawn.width == photo.width && drawn.height == photo.height, "pictures to compare have one size");
    Backend& backend = *drawn.pixels.backend();
    Buffer<SumSquaredError::Sum> total(backend, 1);
    sumOver(backend, photo.pixels.count(), SumSquaredError{drawn.view(), photo.view()}, total.span());
    const SumSquaredError::Sum sum = total.downloadOne(0);
    if (sum[1] == 0) return {};
    return -10 * std::log10(maxOf(sum[0] / sum[1], kLeastError));
}

}  // namespace maquette::splat
