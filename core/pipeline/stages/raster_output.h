#pragma once

#include "core/io/tiled_raster.h"
#include "core/map/grid.h"
#include "core/pipeline/graph/context.h"

namespace maquette {

static_assert(kMapBlockSide == kRasterBlockSide);

/// A raster that a stage stores block by block, as the units of one port.
template <class T>
class RasterOutput {
public:
    RasterOutput(StageContext& context, PortName port, const RasterGrid& grid)
        : context_(context),
          port_(port),
          builder_({grid.width, grid.height}, [this](std::size_t number, RasterBlock block) {
              context_.stow(keyOf(number), std::move(block));
          }) {}
    RasterOutput(const RasterOutput&) = delete;

    void add(Vec2i place, DeviceImage<T> pixels) { builder_.add(place, std::move(pixels)); }
    [[nodiscard]] RasterIndex finish() {
        RasterIndex index = builder_.finish();
        std::vector<Key> units;
        for (std::size_t number = 0; number < index.shape.blockCount(); ++number)
            units.push_back(keyOf(number));
        context_.writeUnits(port_, units);
        return index;
    }

private:
    [[nodiscard]] Key keyOf(std::size_t number) const {
        return context_.key().add(port_.name).add(double(number));
    }

    StageContext& context_;
    PortName port_;
    RasterBuilder<T> builder_;
};

}  // namespace maquette
