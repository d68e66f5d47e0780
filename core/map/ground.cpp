#include "core/map/ground.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/map/height_kernels.h"

namespace maquette::maps {
namespace {

constexpr int kMostOpenings = 32;

}  // namespace

float GroundFilter::toleranceOf(const MapLayout& layout) {
    constexpr double kGrassM = 0.15, kNoiseInSpacings = 2;
    return float(minOf(kGrassM * layout.metre, layout.coarse().cell) + kNoiseInSpacings * layout.spacing);
}

GroundFilter::GroundFilter(const MapLayout& layout, FieldImage lows, const ElevationOptions& options)
    : backend_(*lows.pixels.backend()),
      grid_(layout.coarse()),
      tolerance_(toleranceOf(layout)),
      slope_(options.groundSlope),
      lastRadius_(int(clampTo(std::ceil(options.widestObjectM * layout.metre / 2 / grid_.cell), 1.0,
                              std::ceil(maxOf(grid_.width, grid_.height) / 2.0)))),
      lows_(std::move(lows)),
      opened_(eroded(lows_, 0)),
      isObject_(backend_, grid_.width, grid_.height) {
    isObject_.pixels.fillBytes(0);
}

void GroundFilter::openWider() {
    // A step that is small beside the radius takes less off a hill than the threshold allows.
    const int step = clampTo(radius_ / 4, 1, ceilDiv(lastRadius_, kMostOpenings));
    radius_ = minOf(radius_ + step, lastRadius_);
    FieldImage least = eroded(lows_, radius_);
    // A window that hung over the map's edge would fit on any tree there.
    forEachPixel(backend_, grid_.width, grid_.height, KeepWhereKnown{lows_.view(), least.view()});
    FieldImage opened = dilated(least, radius_);
    forEachPixel(backend_, grid_.width, grid_.height,
                 MarkObjects{opened_.view(), opened.view(), tolerance_ + slope_ * float(radius_ * grid_.cell),
                             isObject_.view()});
    forEachPixel(backend_, grid_.width, grid_.height, KeepWhereKnown{lows_.view(), opened.view()});
    opened_ = std::move(opened);
}

FieldImage GroundFilter::spannedGround(const FieldImage& heights, ImageView<const Tally> rises,
                                       float quantum) const {
    FieldImage ground(backend_, grid_.width, grid_.height);
    for (const int margin : {1, 0}) {
        forEachPixel(backend_, grid_.width, grid_.height,
                     TakeGround{heights.view(), isObject_.view(), margin, rises, quantum, ground.view()});
        if (FieldImage whole = spanned(ground); !std::isnan(whole.pixels.downloadOne(0))) return whole;
    }
    return spanned(lows_);
}

FieldImage GroundFilter::terrain(const SheetPoints& points) const {
    // On a slope the lowest layer is only the lower part of a cell.
    const FieldImage first = spannedGround(lows_, {}, points.quantum);
    DeviceImage<Tally> rises(backend_, grid_.width, grid_.height);
    rises.pixels.fillBytes(0);
    forEach(backend_, points.positions.count(), TallyGround{points, bandAround(first), rises.view()});
    return spannedGround(first, rises.view(), points.quantum);
}

std::vector<std::uint8_t> classesOf(const Buffer<Vec3f>& positions, const MapLayout& layout,
                                    const CoarseTerrain& terrain) {
    Backend& backend = *positions.backend();
    const FieldImage heights(backend, terrain.heights);
    Buffer<std::uint8_t> classes(backend, positions.size());
    forEach(backend, classes.count(),
            ClassifyPoints{positions,
                           layout.sheet.sheetFromWorld.as<float>(),
                           {{Cells(layout.coarse()), heights.view()}, GroundFilter::toleranceOf(layout)},
                           classes});
    return classes.download();
}

}  // namespace maquette::maps
