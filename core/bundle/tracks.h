#pragma once

#include "core/base/buffer.h"
#include "core/bundle/camera.h"
#include "core/bundle/problem.h"

namespace maquette::bundle {

/// Sums over one camera's observations are made in runs of at most this many, in a fixed order.
inline constexpr int kSegmentLength = 128;

/// A run of `TrackView::byCamera` that belongs to one camera.
struct Segment {
    int camera = 0;
    int begin = 0, end = 0;
};

/// An observation, as its camera lists it.
struct Sighting {
    int observation = 0;
    int point = 0;
};

/// The observations in use, sorted by point and then by camera.
struct TrackView {
    Span<const int> cameraOf;
    Span<const int> pointOf;
    Span<const int> pointStart;  ///< With one more entry than there are points.
    Span<const Sighting> byCamera;
    Span<const Segment> segments;
    Span<const int> cameraSegments;  ///< Where each camera's segments start, and where the last one's end.
};

struct Tracks {
    Buffer<int> cameraOf;
    Buffer<int> pointOf;
    Buffer<Vec2d> pixels;
    Buffer<float> weights;
    Buffer<std::uint32_t> original;  ///< The index in the problem. The observations left out come last.
    Buffer<int> pointStart;
    Buffer<Sighting> byCamera;
    Buffer<Segment> segments;
    Buffer<int> cameraSegments;
    std::vector<int> cameraStart;  ///< Into `byCamera`.
    int pointsSeenOnce = 0;
    int firstPointSeenOnce = 0;

    [[nodiscard]] int count() const { return cameraOf.count(); }
    [[nodiscard]] bool sees(int camera) const { return cameraStart[camera + 1] > cameraStart[camera]; }
    [[nodiscard]] TrackView view() const {
        return {cameraOf, pointOf, pointStart, byCamera, segments, cameraSegments};
    }
};

/// Checks and sorts the problem's observations on the device. It leaves out those of weight zero, those
/// whose point lies in the camera's own plane and, if asked, those whose point is behind it.
[[nodiscard]] Tracks sortIntoTracks(Backend& backend, const BundleProblem& problem,
                                    Span<const Camera<double>> cameras, Span<const Vec3d> points,
                                    bool dropBehind);

}  // namespace maquette::bundle
