#pragma once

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
    Vec3f normal;     ///< The samples' where it is measured, and otherwise the contour's.
    float grain = 0;  ///< The cell that the nearest samples ask for, in scene units.
    Rgba8 color;
    Standing standing = Standing::Unseen;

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
        float colorWeight = 0, grain = 0;
        volume.visitClusters(
            brick, within(brick, position), kFitReach, [&](const Cluster& cluster, Vec3f offset) {
                const float nearness = falloff(offset);
                const float share =
                    cluster.area * nearness * clampTo(2 * dot(cluster.normal, result.normal), 0.0f, 1.0f);
                const float sharpShare = share * square(nearness);
                moments.add(cluster, offset, share);
                grain += cluster.grain * share;
                color += channelsOf(cluster.color) * sharpShare;
                colorWeight += sharpShare;
            });
        if (colorWeight > 1e-9f) {
            result.color = colorOf(color / colorWeight);
            result.grain = grain / moments.weight * volume.grid.cellSize(brick.level);
        }
        return moments;
    }

    /// A bit for each eighth of the tangent plane that has samples in about that plane, within `reach` cells.
    MAQUETTE_HD unsigned sectorsAround(const Brick& brick, Vec3f position, Vec3f normal, float reach) const {
        constexpr float kMinArea = 0.04f, kMinAgreement = 0.7f, kMaxSlope = 0.3f;
        const Vec3f u =
            normalized(cross(normal, std::abs(normal.x) < 0.6f ? Vec3f{1, 0, 0} : Vec3f{0, 1, 0}));
        const Vec3f v = cross(normal, u);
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

    MAQUETTE_HD void operator()(int vertex) const {
        constexpr float kMinSupport = 0.35f;  // A plane that is measured once gives 2.5.
        const Vec3f position = positions[vertex];
        const Brick& home = volume.bricks[homes[vertex]];
        Evidence result{.normal = normalized(fans[vertex].areaVector(positions, vertex))};
        const Moments near = gather(home, position, result);
        if (near.weight >= kMinSupport) {
            result.normal = normalized(near.normals);
            result.standing = Standing::Measured;
        } else {
            const Sightings sightings =
                witnesses.ask(vertex, position, result.normal, volume.grid.cellSize(home.level));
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
