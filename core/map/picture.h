#pragma once

#include "core/base/snapshot.h"
#include "core/map/grid.h"

namespace maquette::maps {

/// Adds an image on the sheet to a snapshot, and under NAME_grid the `RasterGrid` that says where it lies.
template <class Pixels>
void addPicture(Backend& backend, Snapshot& snapshot, const std::string& name, const Pixels& pixels,
                const RasterGrid& grid) {
    snapshot.add(backend, name, pixels, grid.height);
    snapshot.add(backend, name + "_grid", std::vector{grid});
}

}  // namespace maquette::maps
