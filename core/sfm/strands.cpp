#include "core/sfm/strands.h"

#include <array>
#include <limits>
#include <optional>
#include <utility>

#include "core/base/parallel.h"

namespace maquette::sfm {
namespace {

constexpr int kLongestStrand = 32;

/// The tracks with a point that a moving photo sees, the longest first.
std::vector<int> tracksByLength(const Scene& scene, const std::vector<int>& moving) {
    constexpr int kLongEnough = 8;
    const std::vector<int> wanted =
        moving.empty() ? scene.tracksWithPoints() : scene.tracks->seenBy(moving, scene.agrees);
    const auto classOf = [&](int track) { return kLongEnough - minOf(scene.supports[track], kLongEnough); };
    std::array<int, kLongEnough + 2> next{};
    for (const int track : wanted) ++next[classOf(track) + 1];
    for (std::size_t i = 1; i < next.size(); ++i) next[i] += next[i - 1];
    std::vector<int> tracks(wanted.size());
    for (const int track : wanted) tracks[next[classOf(track)]++] = track;
    return tracks;
}

/// Every `stride`th of a track's agreeing sightings.
struct Strand {
    const std::vector<int>& agreeing;
    int first, stride;

    [[nodiscard]] int size() const {
        return stride == 1 ? int(agreeing.size()) : ceilDiv(int(agreeing.size()) - first, stride);
    }
    [[nodiscard]] int operator[](int i) const { return agreeing[first + i * stride]; }
};

/// `agreeing` is working memory.
template <class Visit>
void forStrands(const Scene& scene, int track, std::vector<int>& agreeing, const Visit& visit) {
    agreeing.clear();
    for (int i = scene.tracks->starts[track]; i < scene.tracks->starts[track + 1]; ++i)
        if (scene.agrees[i] != 0) agreeing.push_back(i);
    const int count = ceilDiv(int(agreeing.size()), kLongestStrand);
    if (count == 1) return visit(Strand{agreeing, 0, 1});
    for (int strand = 0; strand < count; ++strand)
        visit(Strand{agreeing, (strand + count - track % count) % count, count});
}

/// How many points each part of each photo has, and each link from it to another, up to as many as it needs.
class Coverage {
public:
    Coverage(const Scene& scene, int pointsPerPhoto)
        : scene_(&scene),
          perCell_(minOf<int>(ceilDiv(pointsPerPhoto, kCells), std::numeric_limits<Count>::max())),
          perLink_(ceilDiv(perCell_, 4)),
          slots_(scene.photos.size(), -1) {}

    /// Counts the strand, and says whether it was needed.
    bool add(const Strand& strand) {
        const std::vector<Sighting>& sightings = scene_->tracks->sightings;
        const int size = strand.size();
        bool isNeeded = strand.stride == 1 && raise(sightings[strand[0]].photo,
                                                    kCells + sightings[strand[size - 1]].photo % kLinks);
        for (int i = 0; i < size; ++i) {
            const Sighting& sighting = sightings[strand[i]];
            isNeeded |=
                raise(sighting.photo, gridCellOf(sighting.pixel, scene_->lensOf(sighting.photo), kGrid));
        }
        return isNeeded;
    }

    /// Leaves each part with the sum of those before it, for that photo.
    static void accumulate(std::vector<Coverage>& parts, int photo) {
        std::optional<Counts> sum;
        for (Coverage& part : parts) {
            if (part.slots_[photo] < 0) continue;
            if (!sum) sum.emplace();
            Counts& own = part.counts_[part.slots_[photo]];
            for (int i = 0; i < kCells + kLinks; ++i) {
                const int before = (*sum)[i];
                (*sum)[i] = Count(minOf(before + std::exchange(own[i], Count(before)), part.perCell_));
            }
        }
    }

private:
    /// Links to photos whose numbers differ by a multiple of `kLinks` share a count.
    static constexpr int kGrid = 6, kCells = kGrid * kGrid, kLinks = 256;
    using Count = std::uint16_t;
    using Counts = std::array<Count, kCells + kLinks>;

    /// False if it is full.
    bool raise(int photo, int index) {
        if (slots_[photo] < 0) {
            slots_[photo] = int(counts_.size());
            counts_.emplace_back();
        }
        Count& count = counts_[slots_[photo]][index];
        const bool isShort = count < (index < kCells ? perCell_ : perLink_);
        count += isShort ? 1 : 0;
        return isShort;
    }

    const Scene* scene_;
    int perCell_, perLink_;
    std::vector<int> slots_;  ///< For each photo, its place in `counts_`; -1 until it has a point.
    std::vector<Counts> counts_;
};

/// Stretches of the tracks with about equally many sightings, at most one for each thread.
std::vector<std::span<const int>> stretchesOf(const Scene& scene, const std::vector<int>& tracks) {
    constexpr std::size_t kFewestSightings = 8192;
    std::size_t total = 0;
    for (const int track : tracks) total += scene.supports[track];
    const std::size_t share = maxOf(kFewestSightings, total / threadCount() + 1);
    std::vector<std::span<const int>> stretches;
    for (auto end = tracks.begin(); end != tracks.end();) {
        const auto begin = end;
        for (std::size_t sum = 0; sum < share && end != tracks.end(); ++end) sum += scene.supports[*end];
        stretches.emplace_back(begin, end);
    }
    return stretches;
}

}  // namespace

// A strand is needed if few of those before it fall into one of its cells, whether they were taken or not:
// while a cell is short, all are. So each stretch first counts its own, and then chooses from the counts of
// the earlier stretches.
Strands drawStrands(const Scene& scene, int pointsPerPhoto, const std::vector<int>& moving) {
    const std::vector<int> tracks = tracksByLength(scene, moving);
    const std::vector<std::span<const int>> stretches = stretchesOf(scene, tracks);
    std::vector<Coverage> coverages(stretches.size(), {scene, pointsPerPhoto});
    const auto forNeeded = [&](std::size_t part, const auto& take) {
        Coverage coverage = std::move(coverages[part]);
        std::vector<int> agreeing;
        for (const int track : stretches[part])
            forStrands(scene, track, agreeing, [&](const Strand& strand) {
                if (coverage.add(strand)) take(track, strand);
            });
        coverages[part] = std::move(coverage);
    };
    if (stretches.size() > 1) {
        constexpr std::size_t kPhotosInATask = 64;
        parallelFor(stretches.size(), [&](std::size_t part) { forNeeded(part, [](int, const Strand&) {}); });
        parallelRanges(scene.photos.size(), kPhotosInATask, [&](std::size_t begin, std::size_t end) {
            for (std::size_t photo = begin; photo < end; ++photo) Coverage::accumulate(coverages, int(photo));
        });
    }
    std::vector<Strands> parts(stretches.size());
    parallelFor(parts.size(), [&](std::size_t part) {
        Strands own;
        forNeeded(part, [&](int track, const Strand& strand) {
            own.tracks.push_back(track);
            for (int i = 0, size = strand.size(); i < size; ++i) own.sightings.push_back(strand[i]);
            own.starts.push_back(int(own.sightings.size()));
        });
        parts[part] = std::move(own);
    });
    Strands drawn;
    for (const Strands& part : parts) {
        for (std::size_t i = 1; i < part.starts.size(); ++i)
            drawn.starts.push_back(int(drawn.sightings.size()) + part.starts[i]);
        drawn.tracks.insert(drawn.tracks.end(), part.tracks.begin(), part.tracks.end());
        drawn.sightings.insert(drawn.sightings.end(), part.sightings.begin(), part.sightings.end());
    }
    return drawn;
}

}  // namespace maquette::sfm
