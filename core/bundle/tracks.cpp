#include "core/bundle/tracks.h"

#include <bit>
#include <limits>

#include "core/base/launch.h"
#include "core/bundle/track_kernels.h"
#include "core/bundle/validation.h"

namespace maquette::bundle {
namespace {

constexpr int kNone = std::numeric_limits<int>::max();

int bitsFor(std::size_t largest) {
    return maxOf(1, int(std::bit_width(largest)));
}

void cutSegments(Backend& backend, Tracks& tracks) {
    std::vector<Segment> segments;
    std::vector<int> cameraSegments{0};
    for (int camera = 0; camera + 1 < int(tracks.cameraStart.size()); ++camera) {
        const int end = tracks.cameraStart[camera + 1];
        for (int begin = tracks.cameraStart[camera]; begin < end; begin += kSegmentLength)
            segments.push_back({camera, begin, minOf(begin + kSegmentLength, end)});
        cameraSegments.push_back(int(segments.size()));
    }
    tracks.segments = {backend, segments};
    tracks.cameraSegments = {backend, cameraSegments};
}

void listByCamera(Backend& backend, Span<std::uint64_t> keys, std::size_t cameraCount, Tracks& tracks) {
    if (!keys.empty()) backend.sortByKey(keys, {}, bitsFor(cameraCount));
    tracks.byCamera = {backend, keys.size};
    Buffer<int> cameraStart(backend, cameraCount + 1);
    forEach(backend, keys.count(), ListSightings{keys, tracks.pointOf, tracks.byCamera});
    forEach(backend, cameraStart.count(), FindCameraStarts{keys, cameraStart});
    tracks.cameraStart = cameraStart.download();
    cutSegments(backend, tracks);
}

}  // namespace

Tracks sortIntoTracks(Backend& backend, const BundleProblem& problem, Span<const Camera<double>> cameras,
                      Span<const Vec3d> points, bool dropBehind) {
    Buffer<BundleObservation> observations(backend, problem.observations);
    Buffer<TrackCounts> counts(backend,
                               std::vector<TrackCounts>{{.firstBad = kNone, .firstSeenOnce = kNone}});
    Buffer<std::uint64_t> keys(backend, observations.size());
    Tracks tracks;
    tracks.original = {backend, observations.size()};
    const int cameraBits = bitsFor(cameras.size);
    forEach(backend, observations.count(),
            KeyObservations{observations, cameras, points, cameraBits, dropBehind, keys, tracks.original,
                            counts});
    if (!keys.empty()) backend.sortByKey(keys, tracks.original, cameraBits + bitsFor(points.size));
    const TrackCounts checked = counts.downloadOne(0);
    if (checked.firstBad != kNone) rejectObservation(problem, checked.firstBad);

    const std::size_t used = observations.size() - checked.dropped;
    tracks.cameraOf = {backend, used};
    tracks.pointOf = {backend, used};
    tracks.pixels = {backend, used};
    tracks.weights = {backend, used};
    forEach(backend, int(used),
            GatherObservations{observations, tracks.original, tracks.cameraOf, tracks.pointOf, tracks.pixels,
                               tracks.weights, keys});
    observations = {};

    tracks.pointStart = {backend, points.size + 1};
    forEach(backend, tracks.pointStart.count(), FindPointStarts{tracks.pointOf, tracks.pointStart, counts});
    listByCamera(backend, keys.span().subspan(0, used), cameras.size, tracks);
    const TrackCounts counted = counts.downloadOne(0);
    tracks.pointsSeenOnce = counted.seenOnce;
    tracks.firstPointSeenOnce = counted.firstSeenOnce;
    return tracks;
}

}  // namespace maquette::bundle
