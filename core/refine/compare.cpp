#include "core/refine/compare.h"

#include "core/base/launch.h"
#include "core/refine/compare_tile.h"
#include "core/refine/pair.h"
#include "core/refine/remesh.h"

namespace maquette::refine {
namespace {

using Tile = CompareTile<64, 40>;

struct OneCore {
    static constexpr int kRunLength = Tile::kInnerWidth;

    template <class Body>
    void each(int first, int last, const Body& body) const {
#pragma GCC ivdep
        for (int i = first; i < last; ++i) body(i);
    }
    template <class Body>
    void eachSlowly(int first, int last, const Body& body) const {
        for (int i = first; i < last; ++i) body(i);
    }
    template <class Test>
    bool any(int first, int last, const Test& test) const {
        for (int i = first; i < last; ++i)
            if (test(i)) return true;
        return false;
    }
};

}  // namespace

void ComparePhotos::add(const DrawnView& view, float weight) {
    // In double, since both cameras may stand far from the origin.
    const Rigid3d ownFromReference =
        view.cameraFromWorld.as<double>() * inverse(reference.cameraFromWorld.as<double>());
    neighbours[neighbourCount++] = {view, ownFromReference.as<float>(), ownFromReference.centre().as<float>(),
                                    weight};
}

void ComparePhotos::runOnCpu() const {
    const int columns = ceilDiv(reference.camera.width, Tile::kInnerWidth);
    const int rows = ceilDiv(reference.camera.height, Tile::kInnerHeight);
    parallelRanges(std::size_t(columns) * rows, 8, [&](std::size_t begin, std::size_t end) {
        const auto tile = std::make_unique_for_overwrite<Tile>();
        vectorised([&] {
            const ComparePhotos job = *this;
            for (int i = int(begin); i < int(end); ++i) tile->run(OneCore{}, job, i % columns, i / columns);
        });
    });
}

float bareVarianceAt(int level) {
    return 12 / std::pow(3.0f, float(level));  // Halving averages the noise down.
}

PairImages comparePair(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces,
                       const RefinePhoto& photo, const RefinePhoto& neighbour) {
    const Image<float> nothing(photo.camera.width, photo.camera.height, NAN);
    PairImages images{{backend, nothing.width, nothing.height}, {backend, nothing}, {backend, nothing}};
    forEach(backend, images.own.pixels.count(), ExpandLuma{photo.luma.get()->pixels, images.own.pixels});
    const DrawnPhoto own = draw(backend, photo, positions, faces),
                     other = draw(backend, neighbour, positions, faces);
    const Buffer<Vec4f> normals = faceNormals(backend, positions, faces);
    ComparePhotos job{.reference = own.view(),
                      .positions = positions,
                      .faces = faces,
                      .faceNormals = normals,
                      .warped = images.warped.pixels,
                      .correlation = images.correlation.pixels};
    job.add(other.view(), 1);
    runTuned(backend, job);
    return images;
}

}  // namespace maquette::refine
