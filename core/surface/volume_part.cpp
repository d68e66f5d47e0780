#include "core/surface/volume_part.h"

#include "core/base/launch.h"
#include "core/surface/packing.h"

namespace maquette::surface {

Volume partOf(Backend& backend, const Volume& whole, const TileBox& box, float haloCells) {
    const int count = whole.bricks.count();
    Buffer<std::uint32_t> slots(backend, count + 1);
    slots.fillBytes(0);
    forEach(backend, count, MarkBricks{whole.view(), box, haloCells, slots});
    backend.exclusiveScan(slots);
    Volume part{.grid = whole.grid, .whole = &whole};
    for (const int start : whole.levelStarts) part.levelStarts.push_back(int(slots.downloadOne(start)));
    part.bricks = Buffer<Brick>(backend, part.levelStarts.back());
    forEach(backend, count, CopyBricks{whole.bricks, slots, part.bricks});
    return part;
}

}  // namespace maquette::surface
