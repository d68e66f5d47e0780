#pragma once

#include "core/base/directions.h"
#include "core/surface/contour.h"
#include "core/surface/field.h"
#include "core/surface/topology.h"

// The contour is closed, or runs on to the end of the volume. This finds what speaks for each of its
// vertices.
namespace maquette::surface {

enum class Standing : std::uint8_t {
    Measured,  ///< Samples lie on it.
    Bridging,  ///< It lies in a gap, with samples in its plane on all sides.
    Seen,      ///< Cameras looked at it, and found nothing against it.
    Unseen,
    FreeSpace,  ///< Cameras looked through it.
};

struct Evidence {
    Vec3f normal;         ///< The samples' where it is measured, and otherwise the contour's.
    float grain = 0;      ///< The cell that the nearest samples ask for, in scene units.
    float deviation = 0;  ///< Theirs, in scene units; negative if they are mostly guesses.
    Rgba8 color;
    Standing standing = Standing::Unseen;
    std::uint8_t isStated = 0;  ///< Whether the samples came with their deviation.
    std::uint16_t unused = 0;   ///< It is stored, so it has no padding.

    MAQUETTE_HD bool holds() const { return standing <= Standing::Bridging; }
};

struct WeighVertices {
    VolumeView volume;
    Witnesses witnesses;
    Fans fans;
    Span<const Vec3f> positions;
    Span<const int> homes;
    float maxHoleCells, maxBareCells;
    Span<Evidence> evidence;

    MAQUETTE_HD Vec3f within(const Brick& brick, Vec3f position) const {
        return volume.grid.inCells(position, brick.level) - (brick.place * 4).as<float>();
    }

    /// Takes the colour and grain of the samples nearby that face the same way, if there are any.
    MAQUETTE_HD Moments gather(const Brick& brick, Vec3f position, Evidence& result) const {
        Moments moments;
        Vec3f color;
        float colorWeight = 0, grain = 0, deviation = 0, guessed = 0, heights = 0;
        volume.visitClusters(
            brick, within(brick, position), kFitReach, [&](const Cluster& cluster, Vec3f offset) {
                const float nearness = falloff(offset);
                const float share =
                    cluster.area * nearness * clampTo(2 * dot(cluster.normal, result.normal), 0.0f, 1.0f);
                const float sharpShare = share * square(nearness);
                moments.add(cluster, offset, share);
                grain += cluster.grain * share;
                deviation += cluster.deviation * share;
                guessed += cluster.guessed * share;
                heights += square(dot(offset, cluster.normal + result.normal) / 2) * share;
                color += toFloats(cluster.color) * sharpShare;
                colorWeight += sharpShare;
            });
        if (colorWeight > 1e-9f) {
            result.color = toBytes(color / colorWeight);
            const float scale = volume.grid.cellSize(brick.level) / moments.weight;
            result.grain = grain * scale;
            result.isStated = deviation > 0 ? 1 : 0;
            // Samples that state no deviation show it by how far they lie off the surface.
            result.deviation =
                (deviation > 0 ? deviation : std::sqrt(heights * moments.weight) + 1e-3f * grain) *
                (2 * guessed > moments.weight ? -scale : scale);
        }
        return moments;
    }

    /// A bit for each eighth of the tangent plane that has samples in about that plane, within `reach` cells.
    MAQUETTE_HD unsigned sectorsAround(const Brick& brick, Vec3f position, Vec3f normal, float reach) const {
        constexpr float kMinArea = 0.04f, kMinAgreement = 0.7f, kMaxSlope = 0.3f;
        const Vec3f u = squareTo(normal), v = cross(normal, u);
        unsigned sectors = 0;
        volume.visitClusters(
            brick, within(brick, position), reach, [&](const Cluster& cluster, Vec3f offset) {
                const float range = squaredNorm(offset), offPlane = dot(offset, normal + cluster.normal) / 2;
                if (cluster.area < kMinArea || range > square(reach) ||
                    dot(cluster.normal, normal) < kMinAgreement ||
                    square(offPlane) > square(kMaxSlope) * range)
                    return;
                const float x = dot(offset, u), y = dot(offset, v);
                const int inQuadrant = std::abs(y) > std::abs(x) ? 1 : 0,
                          inHalf = x < 0 ? 3 - inQuadrant : inQuadrant;
                sectors |= 1U << (y < 0 ? 7 - inHalf : inHalf);
            });
        return sectors;
    }

    /// Looks ever farther, level by level, until no two adjacent sectors are empty.
    MAQUETTE_HD bool bridges(int home, Vec3f position, float maxCells, Evidence& result) const {
        constexpr float kReach = 3;
        unsigned sectors = 0;
        for (int index = home; index >= 0; index = volume.bricks[index].parent) {
            const Brick& brick = volume.bricks[index];
            if (result.grain == 0) gather(brick, position, result);
            if (result.grain == 0) continue;
            const float reach = maxCells * result.grain / volume.grid.cellSize(brick.level);
            if (reach < kReach / 2) break;
            sectors |= sectorsAround(brick, position, result.normal, minOf(reach, kReach));
            if (((sectors | sectors << 1 | sectors >> 7) & 255) == 255) return true;
        }
        return false;
    }

    /// Uncertain samples lie in a coarser level than precise ones beside them, and count there.
    MAQUETTE_HD bool isMeasured(int home, Vec3f position, Evidence& result) const {
        // A plane that is measured once gives 2.5, and half of that at its border. Stereo's filter has
        // cost an outline about a cell, which the lower minimum gives back.
        constexpr float kMinSupport = 0.35f, kMinStereoSupport = 0.1f, kSurrounded = 1.8f;
        constexpr int kCoarserLevels = 2;
        for (int index = home, up = 0; index >= 0 && up <= kCoarserLevels;
             index = volume.bricks[index].parent, ++up) {
            const Brick& brick = volume.bricks[index];
            Evidence found = result;
            const Moments near = gather(brick, position, found);
            if (result.grain == 0) result = found;
            if (up > 0 && found.isStated == 0) continue;
            const float noise = found.isStated != 0 ? std::abs(found.deviation) : 0;
            const bool belongs = up == 0 || 4 * noise > volume.grid.cellSize(brick.level) ||
                                 (up == 1 && near.weight > kSurrounded);
            if (near.weight < (found.isStated != 0 ? kMinStereoSupport : kMinSupport) || !belongs) continue;
            // The normals of noisy samples are rougher than the contour's.
            const float doubt = clampTo(4 * noise / found.grain - 0.5f, 0.0f, 1.0f);
            found.normal = normalized(normalized(near.normals) * (1 - doubt) + result.normal * doubt);
            result = found;
            return true;
        }
        return false;
    }

    MAQUETTE_HD void operator()(int vertex) const {
        const Vec3f position = positions[vertex];
        const float cell = volume.grid.cellSize(volume.bricks[homes[vertex]].level);
        Evidence result{.normal = normalized(fans[vertex].areaVector(positions, vertex))};
        if (isMeasured(homes[vertex], position, result)) {
            const float slack = 2 * (cell + std::abs(result.deviation));
            const bool free = witnesses.ask(vertex, position, result.normal, slack).inFreeSpace();
            result.standing = free ? Standing::FreeSpace : Standing::Measured;
        } else {
            const Sightings sightings =
                witnesses.ask(vertex, position, result.normal, cell + std::abs(result.deviation));
            const float widest = sightings.seen() ? maxOf(maxBareCells, maxHoleCells) : maxHoleCells;
            const bool bridging = bridges(homes[vertex], position, widest / 2, result);
            result.standing = sightings.inFreeSpace() ? Standing::FreeSpace
                              : bridging              ? Standing::Bridging
                              : sightings.seen()      ? Standing::Seen
                                                      : Standing::Unseen;
        }
        evidence[vertex] = result;
    }
};

}  // namespace maquette::surface
