#pragma once

#include "core/base/atomic.h"
#include "core/base/image_view.h"
#include "core/base/random.h"
#include "core/base/span.h"
#include "core/base/vec.h"
#include "core/matching/unroll.h"

// A truncated signed distance field, stored only near surfaces: blocks of 8×8×8 voxels, found through a hash
// table. Voxel (i, j, k) is the point (i, j, k) times the voxel size. Which slot and which memory a block
// gets depends on timing; nothing that is read from the field does.
namespace maquette::tracking {

inline constexpr int kBlockSide = 8;
inline constexpr int kBlockColumns = kBlockSide * kBlockSide;
inline constexpr int kBlockVoxels = kBlockColumns * kBlockSide;
inline constexpr float kTruncationVoxels = 4;

struct alignas(16) Voxel {
    float distance = 0;  ///< In metres along the cameras' axes; positive in front of the surface.
    float weight = 0;
    std::uint16_t red = 0, green = 0, blue = 0;  ///< In 256ths.
    std::uint8_t sightings = 0, colorSightings = 0;

    MAQUETTE_HD Vec3f color() const { return Vec3f{float(red), float(green), float(blue)} * (1.0f / 256); }
};

/// All bits are set in a slot that is free.
struct Slot {
    static constexpr Atomic64 kFree = ~Atomic64{0};
    Atomic64 key;
    int block;  ///< Its place among the blocks of voxels.
    int pass;   ///< The last frame that touched it.
    int epoch;  ///< That frame's.
};

inline constexpr int kKeyBits = 21;
inline constexpr int kKeyOffset = 1 << (kKeyBits - 1);

MAQUETTE_HD Atomic64 keyOfBlockAt(Vec3i voxel) {
    const auto field = [](int value) { return Atomic64(((value >> 3) + kKeyOffset) & (2 * kKeyOffset - 1)); };
    return field(voxel.x) | field(voxel.y) << kKeyBits | field(voxel.z) << 2 * kKeyBits;
}

MAQUETTE_HD Vec3i firstVoxelOf(Atomic64 key) {
    const auto field = [=](int axis) {
        return int(key >> axis * kKeyBits & (2 * kKeyOffset - 1)) - kKeyOffset;
    };
    return Vec3i{field(0), field(1), field(2)} * kBlockSide;
}

MAQUETTE_HD Vec3i floorOf(Vec3f p) {
    return {int(std::floor(p.x)), int(std::floor(p.y)), int(std::floor(p.z))};
}

/// Open addressing. Its size is a power of two, and the host keeps it at most half full.
struct BlockTable {
    Span<Slot> entries;

    MAQUETTE_HD unsigned homeOf(Atomic64 key) const {
        return unsigned(key * 0x9e3779b97f4a7c15ULL >> 36) & unsigned(entries.size - 1);
    }
    MAQUETTE_HD unsigned after(unsigned index) const { return (index + 1) & unsigned(entries.size - 1); }

    /// -1 if there is no such block.
    MAQUETTE_HD int find(Atomic64 key) const {
        unsigned index = homeOf(key);
        while (entries[index].key != key && entries[index].key != Slot::kFree) index = after(index);
        return entries[index].block;
    }
    MAQUETTE_HD Slot& claim(Atomic64 key) const {
        for (unsigned index = homeOf(key);; index = after(index)) {
            Atomic64 held = entries[index].key;
            if (held == Slot::kFree) held = compareAndSwap(entries[index].key, Slot::kFree, key);
            if (held == key || held == Slot::kFree) return entries[index];
        }
    }
};

struct Field {
    BlockTable table;
    Span<Voxel> voxels;
    float voxelSizeM = 0;

    MAQUETTE_HD float truncationM() const { return kTruncationVoxels * voxelSizeM; }
};

/// Reads voxels, and remembers the last block.
class FieldReader {
public:
    MAQUETTE_HD explicit FieldReader(const Field& field) : field_(field) {}

    /// Null where there is no block.
    MAQUETTE_HD const Voxel* find(Vec3i at) {
        if (const Atomic64 key = keyOfBlockAt(at); key != key_) {
            key_ = key;
            block_ = field_.table.find(key);
        }
        if (block_ < 0) return nullptr;
        return &field_.voxels[std::size_t(block_) * kBlockVoxels + (at.z & 7) * kBlockColumns +
                              (at.y & 7) * kBlockSide + (at.x & 7)];
    }

    /// Calls `visit(voxel, share)` for the eight voxels around a position in voxels, unless one is unknown.
    template <class Visit>
    MAQUETTE_HD bool interpolate(Vec3f position, const Visit& visit) {
        const Vec3i low = floorOf(position);
        const Vec3f t = position - low.as<float>();
        const Voxel* const first = find(low);
        if (first == nullptr) return false;
        const int leaving =
            ((low.x & 7) == 7 ? 1 : 0) | ((low.y & 7) == 7 ? 2 : 0) | ((low.z & 7) == 7 ? 4 : 0);
        MAQUETTE_UNROLL_FULLY
        for (int corner = 0; corner < 8; ++corner) {
            const Vec3i step{corner & 1, corner >> 1 & 1, corner >> 2};
            const Voxel* const voxel = (corner & leaving) != 0
                                           ? find(low + step)
                                           : first + step.x + step.y * kBlockSide + step.z * kBlockColumns;
            if (voxel == nullptr || voxel->weight <= 0) return false;
            visit(*voxel, (step.x != 0 ? t.x : 1 - t.x) * (step.y != 0 ? t.y : 1 - t.y) *
                              (step.z != 0 ? t.z : 1 - t.z));
        }
        return true;
    }

private:
    const Field& field_;
    Atomic64 key_ = Slot::kFree;
    int block_ = -1;
};

}  // namespace maquette::tracking
