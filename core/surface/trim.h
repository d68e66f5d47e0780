#pragma once

#include "core/surface/evidence.h"

// Cuts the contour down to what the evidence supports, and leaves it manifold.
namespace maquette::surface {

struct TrimmedMesh {
    Buffer<Vec3f> positions;
    Buffer<Evidence> evidence;
    Buffer<Vec3i> faces;
};

[[nodiscard]] TrimmedMesh trimContour(Backend& backend, const Volume& volume, const Contour& contour,
                                      Span<const DepthView> views, const SurfaceOptions& options);

/// All that trimming needs of the volume and of the depth maps, for each vertex.
struct Testimony {
    Buffer<Evidence> evidence;
    Buffer<Vec2f> sides;  ///< See core/surface/backs.h.
    float finestCell = 1;
};

/// The two halves of the above, for a contour that is joined from tiles between them.
[[nodiscard]] Testimony testimonyOn(Backend& backend, const Volume& volume, const Contour& contour,
                                    Span<const DepthView> views, const SurfaceOptions& options);
[[nodiscard]] TrimmedMesh trimContour(Backend& backend, const Contour& contour, const Testimony& testimony,
                                      const SurfaceOptions& options);

/// Each face has the round in which it was dropped, so that a round never sees its own changes.
inline constexpr int kNeverDropped = 1 << 30;

/// A connected stretch of vertices that do not hold by themselves. Sums are in 256ths of the finest cell or
/// of its square.
struct Gap {
    Atomic64 area, seenArea, freeArea;
    Atomic64 rimGrain, rimLength;
    unsigned rimCount;
    unsigned open;  ///< It reaches the end of the volume.
};

struct JoinGaps {
    Span<const Vec3i> faces;
    Span<const Evidence> evidence;
    DisjointSets gaps;

    MAQUETTE_HD void operator()(int i) const {
        for (int k = 0; k < 3; ++k) {
            const int a = faces[i][k], b = faces[i][(k + 1) % 3];
            if (a < b && !evidence[a].holds() && !evidence[b].holds()) gaps.join(a, b);
        }
    }
};

struct CountGaps {
    Span<const Evidence> evidence;
    Span<const int> parents;
    Span<std::uint32_t> counts;

    MAQUETTE_HD void operator()(int vertex) const {
        counts[vertex] = parents[vertex] == vertex && !evidence[vertex].holds() ? 1 : 0;
    }
};

struct GapTable {
    DisjointSets sets;
    Span<const std::uint32_t> slots;
    Span<Gap> gaps;
    float unit;  ///< The finest cell.

    MAQUETTE_HD Gap& of(int vertex) const { return gaps[slots[sets.rootOf(vertex)]]; }
};

struct MeasureGaps {
    Fans fans;
    Span<const Vec3f> positions;
    Span<const Evidence> evidence;
    GapTable table;

    MAQUETTE_HD void operator()(int vertex) const {
        if (evidence[vertex].holds()) return;
        Gap& gap = table.of(vertex);
        const Fan fan = fans[vertex];
        const auto area =
            Atomic64(norm(fan.areaVector(positions, vertex) / square(table.unit)) * (256.0f / 6));
        fetchAdd(gap.area, area);
        if (evidence[vertex].standing == Standing::Seen) fetchAdd(gap.seenArea, area);
        if (evidence[vertex].standing == Standing::FreeSpace) fetchAdd(gap.freeArea, area);
        if (fan.borderNeighbours().x >= 0) fetchOr(gap.open, 1U);
        for (const Wedge& wedge : fan)
            if (evidence[wedge.next].holds() && evidence[wedge.previous].holds())
                fetchAdd(
                    gap.rimLength,
                    Atomic64(256 * norm(positions[wedge.next] - positions[wedge.previous]) / table.unit));
        for (const Wedge& wedge : fan) {
            if (!evidence[wedge.next].holds()) continue;
            fetchAdd(gap.rimGrain, Atomic64(256 * evidence[wedge.next].grain / table.unit));
            fetchAdd(gap.rimCount, 1U);
            break;
        }
    }
};

/// Keeps a gap whole, or not at all.
struct JudgeVertices {
    Span<const Vec3f> positions;
    Span<const Evidence> evidence;
    GapTable table;
    float maxHoleCells, maxBareCells;
    CropBox crop;
    bool cropped;
    Span<std::uint8_t> kept;

    MAQUETTE_HD bool closes(const Gap& gap) const {
        if (gap.open != 0 || gap.rimCount == 0) return false;
        const float grain = float(gap.rimGrain) / (256 * float(gap.rimCount));
        const float width = std::sqrt(float(gap.area) * float(4 / kPi / 256)) / grain;
        constexpr float kTinyCells = 4;  // Too small to hide anything.
        if (width <= minOf(maxHoleCells, kTinyCells)) return true;
        // A rim spans at most a disc, or a dome of twice its area. More is a bubble that the field has blown.
        if (256 * float(gap.area) * float(2 * kPi) > square(float(gap.rimLength))) return false;
        const bool seen = 10 * gap.seenArea > 7 * gap.area;
        return 4 * gap.freeArea < gap.area && (width <= maxHoleCells || (seen && width <= maxBareCells));
    }
    MAQUETTE_HD void operator()(int vertex) const {
        kept[vertex] = (!cropped || crop.contains(positions[vertex])) &&
                       (evidence[vertex].holds() || closes(table.of(vertex)));
    }
};

struct DropFaces {
    Span<const Vec3i> faces;
    Span<const std::uint8_t> kept;
    Span<int> droppedIn;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        droppedIn[i] = kept[face.x] != 0 && kept[face.y] != 0 && kept[face.z] != 0 ? kNeverDropped : 0;
    }
};

/// Drops faces that share a directed edge, and all but the largest of the fans that meet in a vertex.
struct RepairVertices {
    Fans fans;
    int round;  ///< From 1.
    Span<int> droppedIn;
    Span<int> lastChange;

    MAQUETTE_HD bool alive(const Wedge& wedge) const { return droppedIn[wedge.face] >= round; }
    MAQUETTE_HD void drop(const Wedge& wedge) const {
        droppedIn[wedge.face] = round;
        lastChange[0] = round;
    }
    /// The wedges that hang together with those in `members`, as bits.
    static MAQUETTE_HD std::uint64_t grown(Fan fan, std::uint64_t living, std::uint64_t members) {
        for (std::uint64_t waiting = members; waiting != 0;) {
            const Wedge& wedge = fan.first[lowestBit(waiting)];
            waiting &= waiting - 1;
            for (std::uint64_t others = living & ~members; others != 0; others &= others - 1) {
                const int k = lowestBit(others);
                if (fan.first[k].next != wedge.previous && fan.first[k].previous != wedge.next) continue;
                members |= 1ULL << k;
                waiting |= 1ULL << k;
            }
        }
        return members;
    }
    MAQUETTE_HD void operator()(int vertex) const {
        const Fan fan = fans[vertex];  // Eight cubes at most meet at a vertex, so its wedges fit 64 bits.
        std::uint64_t living = 0, largest = 0;
        bool touched = round == 1;
        for (int k = 0; k < fan.count(); ++k) {
            living |= std::uint64_t{alive(fan.first[k])} << k;
            touched |= droppedIn[fan.first[k].face] == round - 1;
        }
        if (!touched) return;
        std::uint64_t sound = living;
        for (int k = 0; k < fan.count(); ++k)
            for (int other = 0; other < k; ++other)
                if (fan.first[k].next == fan.first[other].next && (living >> k & living >> other & 1) != 0)
                    sound &= ~(1ULL << k | 1ULL << other);
        for (std::uint64_t rest = sound; rest != 0;) {
            const std::uint64_t members = grown(fan, sound, 1ULL << lowestBit(rest));
            if (bitCount(members) > bitCount(largest)) largest = members;
            rest &= ~members;
        }
        if (round == 1 && bitCount(largest) == 1) largest = 0;  // A tooth on the border.
        for (std::uint64_t rest = living & ~largest; rest != 0; rest &= rest - 1)
            drop(fan.first[lowestBit(rest)]);
    }
};

struct JoinPieces {
    Span<const Vec3i> faces;
    Span<const int> droppedIn;
    DisjointSets pieces;

    MAQUETTE_HD void operator()(int i) const {
        if (droppedIn[i] != kNeverDropped) return;
        pieces.join(faces[i].x, faces[i].y);
        pieces.join(faces[i].x, faces[i].z);
    }
};

/// Counts each piece's measured vertices, a run at a time, since nearly all add to the same piece.
struct MeasurePieces {
    static constexpr int kRun = 32;
    Span<const Evidence> evidence;
    DisjointSets pieces;
    Span<int> sizes;  ///< By root, with the largest size in one more.

    MAQUETTE_HD void add(int root, int count) const {
        if (count > 0) fetchMax(sizes[evidence.size], fetchAdd(sizes[root], count) + count);
    }
    MAQUETTE_HD void operator()(int run) const {
        int root = 0, count = 0;
        for (int vertex = run * kRun; vertex < minOf((run + 1) * kRun, evidence.count()); ++vertex) {
            if (evidence[vertex].standing != Standing::Measured) continue;
            const int next = pieces.rootOf(vertex);
            if (next != root) add(root, count);
            count = next == root ? count + 1 : 1;
            root = next;
        }
        add(root, count);
    }
};

struct CountSurvivors {
    Span<const Vec3i> faces;
    Span<const int> droppedIn, sizes;
    DisjointSets pieces;
    float minShare;
    Span<std::uint32_t> faceCounts, vertexCounts;

    MAQUETTE_HD void operator()(int i) const {
        constexpr int kMinVertices = 12;
        if (droppedIn[i] != kNeverDropped) return;
        const int size = sizes[pieces.rootOf(faces[i].x)];
        if (size < kMinVertices || float(size) < minShare * float(sizes[sizes.size - 1])) return;
        faceCounts[i] = 1;
        for (int k = 0; k < 3; ++k) vertexCounts[faces[i][k]] = 1;
    }
};

}  // namespace maquette::surface
