#include "core/surface/field_tile.h"

#include "core/base/launch.h"
#include "core/surface/packing.h"

namespace maquette::surface {

Buffer<TileBrick> makeTile(Backend& backend, const Volume& volume, int level, BrickRange own) {
    static_assert(kHaloBricks == 2, "the tile grows once for each");
    const int first = volume.levelStarts[level], count = volume.brickCount(level);
    Buffer<std::uint32_t> touching(backend, count);
    forEach(backend, count, GrowTile{volume.bricks, first, own, {}, touching});
    Slots slots(backend, count);
    forEach(backend, count, GrowTile{volume.bricks, first, own, touching, slots});
    Buffer<TileBrick> tile(backend, slots.settle());
    forEach(backend, count * 27, ListTile{volume.bricks, first, own, slots, tile});
    return tile;
}

}  // namespace maquette::surface
