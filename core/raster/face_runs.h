#pragma once

#include "core/raster/raster.h"

// Faces that follow each other in a mesh mostly lie together. So a camera that sees a small part of a large
// mesh can pass over the rest a run at a time.
namespace maquette {

struct Viewpoint {
    Pinhole camera;
    Rigid3f cameraFromWorld;

    /// False only if nothing of the box between these corners is in its frame.
    [[nodiscard]] bool mayShow(Vec3f low, Vec3f high) const;
};

namespace raster {

inline constexpr int kRunFaces = 2048;

/// Some of a mesh's faces, in their order.
struct FaceList {
    Span<const int> runs;  ///< Empty for all.
    int count = 0;

    MAQUETTE_HD int operator[](int i) const {
        return runs.empty() ? i : runs[i / kRunFaces] * kRunFaces + i % kRunFaces;
    }
};

struct RunBounds {
    Vec3f low, high;
};

struct BoundRuns {
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Span<RunBounds> bounds;

    MAQUETTE_HD void operator()(int run) const {
        const Vec3f first = positions[faces[run * kRunFaces].x];
        RunBounds box{first, first};
        for (int i = run * kRunFaces; i < minOf((run + 1) * kRunFaces, faces.count()); ++i) {
            for (int k = 0; k < 3; ++k) {
                const Vec3f corner = positions[faces[i][k]];
                box = {lowest(box.low, corner), highest(box.high, corner)};
            }
        }
        bounds[run] = box;
    }
};

/// Gives each face of the list three vertices of its own.
struct GatherFaces {
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    FaceList list;
    Span<Vec3f> corners;
    Span<Vec3i> gathered;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[list[i]];
        for (int k = 0; k < 3; ++k) corners[3 * i + k] = positions[face[k]];
        gathered[i] = {3 * i, 3 * i + 1, 3 * i + 2};
    }
};

}  // namespace raster

/// Draws a mesh that stays as it is into many cameras, at a cost that follows what each has in its frame.
class FaceRuns {
public:
    struct Drawing {
        MeshImage image;  ///< As `rasterise` gives it, but that faces have their numbers in `list()`.
        Buffer<int> runs;
        int faceCount = 0;

        /// No other face lies in the frame.
        [[nodiscard]] raster::FaceList list() const { return {runs, faceCount}; }
    };

    /// The arrays must outlive it.
    FaceRuns(Backend& backend, Span<const Vec3f> positions, Span<const Vec3i> faces);

    [[nodiscard]] Drawing draw(const Viewpoint& viewpoint) const;

private:
    Backend& backend_;
    Span<const Vec3f> positions_;
    Span<const Vec3i> faces_;
    std::vector<raster::RunBounds> bounds_;
};

}  // namespace maquette
