#pragma once

#include "core/base/color.h"
#include "core/base/rigid.h"
#include "core/icp/depth_pyramid.h"
#include "core/tracking/voxels.h"

namespace maquette::tracking {

struct BlockEntry {
    Atomic64 key;
    int block;
    int isBlank;  ///< Its memory is to be cleared before use.
};

struct BlockCounts {
    int all = 0, touched = 0;
};

struct MoveSlots {
    Span<const Slot> from;
    BlockTable to;

    MAQUETTE_HD void operator()(int i) const {
        if (from[i].key != Slot::kFree) to.claim(from[i].key) = from[i];
    }
};

/// Lists the blocks around a frame's surface, once each, and makes those that are missing.
struct TouchBlocks {
    static constexpr int kSamples = 3;
    Field field;
    Pinhole camera;
    Rigid3f worldFromCamera;
    ImageView<const float> depth;
    int stride;
    int pass, epoch, oldestEpoch;
    Span<BlockCounts> counts;
    Span<BlockEntry> touched;

    MAQUETTE_HD void operator()(int column, int row) const {
        const int x = column * stride + stride / 2, y = row * stride + stride / 2;
        const float z = depth(x, y);
        for (int sample = -1; sample <= 1 && z > 0; ++sample) {
            const Vec3f point =
                worldFromCamera * (camera.ray(x, y) * (z + float(sample) * field.truncationM()));
            const Atomic64 key = keyOfBlockAt(floorOf(point * (1 / field.voxelSizeM)));
            Slot& slot = field.table.claim(key);
            if (slot.pass == pass || fetchMax(slot.pass, pass) == pass) continue;
            const bool isBlank = slot.block < 0 || slot.epoch < oldestEpoch;
            if (slot.block < 0) slot.block = fetchAdd(counts[0].all, 1);
            slot.epoch = epoch;
            touched[fetchAdd(counts[0].touched, 1)] = {key, slot.block, isBlank ? 1 : 0};
        }
    }
};

/// Averages a frame into one column of a block's voxels.
struct FuseColumns {
    Field field;
    Pinhole camera;
    Rigid3f cameraFromWorld;
    Span<const float> depth;
    Span<const Rgba8> color;
    Span<const BlockEntry> touched;

    static MAQUETTE_HD void addColor(Voxel& voxel, Rgba8 seen) {
        if (seen.a == 0) return;
        voxel.colorSightings += voxel.colorSightings < 255 ? 1 : 0;
        const float share = 1 / float(voxel.colorSightings);
        const auto blend = [=](std::uint16_t& mean, int value) {
            mean = std::uint16_t(std::lrint(float(mean) + float(256 * value - mean) * share));
        };
        blend(voxel.red, seen.r);
        blend(voxel.green, seen.g);
        blend(voxel.blue, seen.b);
    }

    MAQUETTE_HD void update(Voxel& stored, Vec3f point) const {
        if (point.z <= 0) return;
        const Vec2f at = camera.project(point);
        if (!camera.contains(at)) return;
        const int pixel = int(at.y) * camera.width + int(at.x);
        const float z = depth[pixel], ahead = z - point.z, truncation = field.truncationM();
        if (z <= 0 || ahead <= -truncation) return;
        // The farther behind the surface, the less sure it is that the voxel is inside anything.
        const float weight = minOf(1.0f, 2 + 2 * ahead / truncation) / square(icp::depthNoise(z));
        Voxel voxel = stored;
        voxel.weight += weight;
        voxel.distance += (minOf(ahead, truncation) - voxel.distance) * weight / maxOf(voxel.weight, 1e-20f);
        if (ahead < truncation) {
            voxel.sightings += voxel.sightings < 255 ? 1 : 0;
            if (!color.empty()) addColor(voxel, color[pixel]);
        }
        stored = voxel;
    }

    MAQUETTE_HD void operator()(int i) const {
        const BlockEntry entry = touched[i / kBlockColumns];
        const int column = i % kBlockColumns;
        const Vec3i first = firstVoxelOf(entry.key) + Vec3i{column % kBlockSide, column / kBlockSide, 0};
        const Vec3f start = cameraFromWorld * (first.as<float>() * field.voxelSizeM);
        const Vec3f step = cameraFromWorld.rotation.column(2) * field.voxelSizeM;
        for (int k = 0; k < kBlockSide; ++k) {
            Voxel& voxel = field.voxels[std::size_t(entry.block) * kBlockVoxels + k * kBlockColumns + column];
            if (entry.isBlank != 0) voxel = {};
            update(voxel, start + step * float(k));
        }
    }
};

/// Finds the field's surface along each pixel's ray, by secant steps from a depth that is close to it.
struct CastRays {
    Field field;
    Pinhole camera;
    Rigid3f worldFromCamera;
    Span<const float> guesses;
    Span<float> depth;

    MAQUETTE_HD float cast(int x, int y, float z) const {
        constexpr float kOnSurfaceVoxels = 0.2f;
        constexpr int kAttempts = 4;
        constexpr float kLeastSlope = 0.5f, kMostSlope = 4;  // Noise must not make a step leap or stall.
        const float inverseSize = 1 / field.voxelSizeM;
        const Vec3f origin = worldFromCamera.translation * inverseSize;
        const Vec3f direction = worldFromCamera.rotation * camera.ray(x, y) * inverseSize;
        FieldReader reader(field);
        float lastDistance = 0, lastStep = 0;
        for (int attempt = 0; attempt < kAttempts; ++attempt) {
            float distance = 0;
            if (!reader.interpolate(origin + direction * z, [&](const Voxel& voxel, float share) {
                    distance += share * voxel.distance;
                }))
                break;
            const float slope =
                attempt == 0 ? 1 : clampTo((lastDistance - distance) / lastStep, kLeastSlope, kMostSlope);
            lastStep = distance / slope;
            lastDistance = distance;
            z += lastStep;
            if (std::abs(distance) < kOnSurfaceVoxels * field.voxelSizeM) return z;
        }
        return 0;
    }

    MAQUETTE_HD void operator()(int x, int y) const {
        const int i = y * camera.width + x;
        depth[i] = guesses[i] > 0 ? cast(x, y, guesses[i]) : 0;
    }
};

/// A point on each edge between voxels where the distance changes sign. With empty outputs it counts the
/// points of each column of voxels; otherwise it writes them from where those counts add up to.
struct FindCrossings {
    Field field;
    Span<const BlockEntry> blocks;
    int minSightings;
    unsigned keepOneIn;
    Span<std::uint32_t> starts;
    Span<Vec3f> positions, normals;
    Span<Rgba8> colors;
    Span<float> footprints, weights;

    MAQUETTE_HD bool isNearSurface(const Voxel* voxel) const {
        // A distance that was cut off does not say where the surface is.
        constexpr float kUntruncated = 0.9f;
        return voxel != nullptr && voxel->sightings >= minSightings &&
               std::abs(voxel->distance) < kUntruncated * field.truncationM();
    }
    static MAQUETTE_HD Vec3i unit(int axis) {
        return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0};
    }

    static MAQUETTE_HD Vec3f gradientAt(FieldReader& reader, Vec3i at, float distance) {
        Vec3f gradient;
        for (int axis = 0; axis < 3; ++axis) {
            float rise = 0, run = 0;
            for (int side = -1; side <= 1; side += 2) {
                const Voxel* const next = reader.find(at + unit(axis) * side);
                if (next == nullptr || next->weight <= 0) continue;
                rise += float(side) * (next->distance - distance);
                run += 1;
            }
            gradient += unit(axis).as<float>() * (rise / maxOf(run, 1.0f));
        }
        return gradient;
    }

    MAQUETTE_HD void write(std::uint32_t index, FieldReader& reader, Vec3i at, int axis, const Voxel& a,
                           const Voxel& b) const {
        // A mesh's cell is two footprints, and so just over a voxel.
        constexpr float kFootprintVoxels = 0.6f;
        constexpr int kMostWeight = 16;
        const float t = a.distance / (a.distance - b.distance);
        positions[index] = (at.as<float>() + unit(axis).as<float>() * t) * field.voxelSizeM;
        const Vec3f gradient = gradientAt(reader, at, a.distance) * (1 - t) +
                               gradientAt(reader, at + unit(axis), b.distance) * t;
        normals[index] = squaredNorm(gradient) > 0 ? normalized(gradient)
                                                   : unit(axis).as<float>() * (a.distance < 0 ? 1.0f : -1.0f);
        const float shade = a.colorSightings == 0 ? 1 : (b.colorSightings == 0 ? 0 : t);
        colors[index] = a.colorSightings + b.colorSightings == 0
                            ? plainGrey()
                            : toBytes(a.color() * (1 - shade) + b.color() * shade);
        footprints[index] = kFootprintVoxels * field.voxelSizeM;
        weights[index] = float(minOf<int>(minOf(a.sightings, b.sightings), kMostWeight));
    }

    MAQUETTE_HD void operator()(int i) const {
        const int column = i % kBlockColumns;
        Vec3i at =
            firstVoxelOf(blocks[i / kBlockColumns].key) + Vec3i{column % kBlockSide, column / kBlockSide, 0};
        std::uint32_t next = positions.empty() ? 0 : starts[i];
        FieldReader reader(field);
        for (int k = 0; k < kBlockSide; ++k, ++at.z) {
            if (keepOneIn > 1 && Random(at.x, at.y, at.z).bits() % keepOneIn != 0) continue;
            const Voxel* const voxel = reader.find(at);
            for (int axis = 0; axis < 3 && isNearSurface(voxel); ++axis) {
                const Voxel* const other = reader.find(at + unit(axis));
                if (!isNearSurface(other) || (voxel->distance < 0) == (other->distance < 0)) continue;
                if (!positions.empty()) write(next, reader, at, axis, *voxel, *other);
                ++next;
            }
        }
        if (positions.empty()) starts[i] = next;
    }
};

}  // namespace maquette::tracking
