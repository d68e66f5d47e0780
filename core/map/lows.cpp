#include "core/map/lows.h"

#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/map/ground.h"
#include "core/map/outline.h"

namespace maquette::maps {
namespace {

/// Of what the points of a usual cell cover.
constexpr double kFairPart = 0.12;
/// So many layers are tried in each cell, from below.
constexpr int kLayers = 3;

/// Takes out the small patches that lie well below every large one around them. A courtyard is as low as the
/// street, and stays.
void dropPits(Backend& backend, CoarseCells& cells, float step, int reach) {
    constexpr std::size_t kLargePatch = 64;
    constexpr float kDepthInSteps = 4;
    Image<float>& lows = cells.lows;
    const auto isKnown = [&](int cell) { return !std::isnan(lows.pixels[cell]); };
    const auto joins = [&](int a, int b) { return std::abs(lows.pixels[a] - lows.pixels[b]) < step; };
    Image<float> large = lows;
    std::vector<int> small;
    for (const std::vector<int>& patch : regionsOf({lows.width, lows.height}, isKnown, joins))
        if (patch.size() < kLargePatch) small.insert(small.end(), patch.begin(), patch.end());
    for (const int cell : small) large.pixels[cell] = kNoHeight;
    const Image<float> floor = eroded({backend, large}, reach).download();
    for (const int cell : small)
        if (lows.pixels[cell] < floor.pixels[cell] - kDepthInSteps * step)
            lows.pixels[cell] = cells.covered.pixels[cell] = kNoHeight;
}

}  // namespace

CoarseCells coarseCellsOf(Backend& backend, const SheetPoints& points, const MapLayout& layout,
                          const ElevationOptions& options) {
    const RasterGrid grid = layout.coarse();
    const float thickness = GroundFilter::toleranceOf(layout) + float(grid.cell) / 2;
    const auto worldSpacing = float(layout.spacing / norm(layout.sheet.sheetFromWorld.linear.rows[0]));
    DeviceImage<LowLayer> layers(backend, grid.width, grid.height);
    FieldImage lows(backend, grid.width, grid.height);
    forEachPixel(backend, grid.width, grid.height, StartLows{layers.view(), lows.view()});
    CoarseCells cells{{}, {grid.width, grid.height, kNoHeight}};
    Atomic64 least = 0;
    for (int layer = 0; layer < kLayers; ++layer) {
        DeviceImage<Atomic64> totals(backend, layer == 0 ? grid.width : 0, grid.height);
        totals.pixels.fillBytes(0);
        forEach(backend, points.positions.count(), FindLows{points, Cells(grid), layers.view()});
        forEach(backend, points.positions.count(),
                WeighLows{points, Cells(grid), int(thickness / points.quantum), worldSpacing, layers.view(),
                          totals.view()});
        if (layer == 0) {
            const std::vector<Atomic64> areas = totals.pixels.download();
            std::vector<Atomic64> some = thinned(areas, 100'000);
            std::erase(some, 0);
            const double whole = WeighLows::kUsualArea * square(grid.cell / layout.spacing);
            least = Atomic64(kFairPart * minOf(whole, double(quantile(some, 0.75)))) + 1;
            for (std::size_t cell = 0; cell < areas.size(); ++cell)
                if (areas[cell] >= least) cells.covered.pixels[cell] = 1;
        }
        forEachPixel(
            backend, grid.width, grid.height,
            SettleLows{least, int(thickness / points.quantum), points.quantum, layers.view(), lows.view()});
    }
    layers = {};
    cells.lows = lows.download();
    dropPits(backend, cells, thickness,
             int(minOf(options.widestObjectM * layout.metre / grid.cell, double(grid.width + grid.height))));
    return cells;
}

}  // namespace maquette::maps
