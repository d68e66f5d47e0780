#include "core/surface/contour.h"

#include "core/base/launch.h"
#include "core/surface/packing.h"

namespace maquette::surface {

Contour extractContour(Backend& backend, const Volume& volume, int finestLevel) {
    const Buffer<CubeCase> cases(backend, deriveCubeCases());
    const ContourInput input{volume.view(), finestLevel, volume.levelStarts[finestLevel], cases};
    const int bricks = volume.bricks.count() - input.firstBrick;
    Buffer<Crossings> crossings(backend, volume.distances.size());
    Slots vertexSlots(backend, volume.bricks.count()), faceSlots(backend, volume.bricks.count());
    forEach(backend, bricks, CountContour{input, crossings, vertexSlots, faceSlots});
    const int vertices = vertexSlots.settle();
    Contour contour{Buffer<Vec3f>(backend, vertices), Buffer<int>(backend, vertices),
                    Buffer<Vec3i>(backend, faceSlots.settle())};
    forEach(backend, bricks,
            WriteContour{input, crossings, vertexSlots, faceSlots, contour.positions, contour.homes,
                         contour.faces});
    return contour;
}

}  // namespace maquette::surface
