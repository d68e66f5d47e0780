#include "core/refine/compare.h"

#include <algorithm>

#include "core/base/wide_memory.h"
#include "core/refine/compare_tile.h"
#include "core/refine/pair.h"
#include "core/refine/remesh.h"

namespace maquette::refine {
namespace {

/// With its halo; it takes half a megabyte, which stays in the second-level cache.
using Tile = CompareTile<88, 62>;

/// Atomic sums are slow on a processor, so a vertex's parts are added up here while they come from one tile.
class PendingParts {
public:
    PendingParts() { std::ranges::fill(vertices_, -1); }

    void add(Span<Verdict> verdicts, int vertex, const Vec4f& part) {
        const int slot = vertex & (kSlots - 1);
        if (vertices_[slot] != vertex) {
            if (vertices_[slot] < 0)
                used_[usedCount_++] = slot;
            else
                handOver(verdicts, slot);
            vertices_[slot] = vertex;
            sums_[slot] = wide::Quad{};
        }
        sums_[slot] += std::bit_cast<wide::Quad>(part);
    }
    void flush(Span<Verdict> verdicts) {
        while (usedCount_ > 0) handOver(verdicts, used_[--usedCount_]);
    }

private:
    static constexpr int kSlots = 2048;  ///< Several times the vertices of a tile.

    void handOver(Span<Verdict> verdicts, int slot) {
        verdicts[std::exchange(vertices_[slot], -1)].add(std::bit_cast<Vec4f>(sums_[slot]));
    }

    int vertices_[kSlots], used_[kSlots];
    wide::Quad sums_[kSlots];
    int usedCount_ = 0;
};

template <class Elements, int Lanes>
struct OneCore {
    PendingParts& pending;

    template <class Body>
    void each(int first, int last, const Body& body) const {
#pragma GCC ivdep
        for (int i = first; i < last; ++i) body(i);
    }
    template <class Body>
    void eachWide(int first, int last, const Body& body) const {
        static_assert(Tile::kInnerWidth % Lanes == 0);
        for (int i = first; i < last; i += Lanes) body(Elements{i});
    }
    template <class Test>
    bool any(int first, int last, const Test& test) const {
        for (int i = first; i < last; ++i)
            if (test(i)) return true;
        return false;
    }
    void add(Span<Verdict> verdicts, bool, int vertex, const Vec4f& part) const {
        pending.add(verdicts, vertex, part);
    }
    void add(Span<Verdict> verdicts, const WideMask& mask, const WideInt& vertex,
             const Vec4<WideFloat>& part) const {
        Vec4f parts[kWideLanes];
        EightElements{0}.write(parts, part);
        const wide::Spilled vertices(vertex);
        forEachLane(mask, [&](int lane) { pending.add(verdicts, vertices[lane], parts[lane]); });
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
    parallelFor(std::size_t(columns) * rows, [&](std::size_t index) {
        thread_local const auto kept = std::make_unique<std::pair<Tile, PendingParts>>();
        Tile* const tile = &kept->first;
        PendingParts* const pending = &kept->second;
        const auto compareWith = [&](const auto& team) {
            const ComparePhotos job = *this;
            tile->run(team, job, int(index) % columns, int(index) / columns);
            pending->flush(job.verdicts);
        };
        if (cpuHasAvx2())
            detail::callWithAvx2([&] { compareWith(OneCore<EightElements, kWideLanes>{*pending}); });
        else
            compareWith(OneCore<OneElement, 1>{*pending});
    });
}

float bareVarianceAt(int level) {
    constexpr float kAtFullSize = 12;   // A deviation of 3.5 grey levels.
    constexpr float kFallPerLevel = 3;  // Halving averages the noise down.
    return kAtFullSize / std::pow(kFallPerLevel, float(level));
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
