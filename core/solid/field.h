#pragma once

#include "core/base/atomic.h"
#include "core/solid/winding.h"

// The winding number at the nodes of a grid, from coarse to fine. Away from the mesh it is smooth, so there a
// level takes its values from the one before.
namespace maquette::solid {

struct Lattice {
    Vec3f origin;
    float cell = 1;
    Vec3i size;  ///< In nodes.

    MAQUETTE_HD int count() const { return size.x * size.y * size.z; }
    MAQUETTE_HD int indexOf(Vec3i node) const { return node.x + size.x * (node.y + size.y * node.z); }
    MAQUETTE_HD Vec3i nodeAt(int index) const {
        const int row = index / size.x, z = row / size.y;
        return {index - row * size.x, row - z * size.y, z};
    }
    MAQUETTE_HD Vec3f placeOf(Vec3i node) const { return origin + node.as<float>() * cell; }
    MAQUETTE_HD bool isOnBorder(Vec3i node) const {
        return node.x == 0 || node.y == 0 || node.z == 0 || node.x >= size.x - 1 || node.y >= size.y - 1 ||
               node.z >= size.z - 1;
    }
    /// Every second node, and one more where that is needed to cover all.
    [[nodiscard]] Lattice coarser() const {
        return {origin, 2 * cell, {size.x / 2 + 1, size.y / 2 + 1, size.z / 2 + 1}};
    }
};

/// The bits of a node's flags.
inline constexpr std::uint8_t kNearMesh = 1;  ///< The mesh may come within a cell's diagonal of it.
inline constexpr std::uint8_t kFine = 2;      ///< Its value is that of `Winding::fine`.
inline constexpr std::uint8_t kWanted = 4;    ///< It is to get that.

struct FieldLevel {
    Lattice lattice;
    Buffer<float> values;
    Buffer<std::uint8_t> flags;
};

/// `coarser` is the level of `lattice.coarser()`, or empty for the first.
[[nodiscard]] FieldLevel fillLevel(Backend& backend, const Winding& winding, const Lattice& lattice,
                                   const FieldLevel& coarser, bool isLast);

/// A visitor that stops at the first face within reach.
struct AnyFace {
    const ShapeView& shape;
    Vec3f query;
    float squaredReach;

    MAQUETTE_HD void operator()(int item) {
        if (squaredReach >= 0 && squaredNorm(shape.triangle(item).nearestTo(query).offset) <= squaredReach)
            squaredReach = -1;
    }
};

struct FillNodes {
    Winding winding;
    Lattice lattice, coarse;
    Span<const float> coarseValues;
    Span<const std::uint8_t> coarseFlags;
    bool isLast;
    Span<float> values;
    Span<std::uint8_t> flags;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i node = lattice.nodeAt(i), odd{node.x & 1, node.y & 1, node.z & 1};
        const int steps = odd.x + odd.y + odd.z;
        float value = 0;
        unsigned shared = kNearMesh | (steps == 0 && !coarseValues.empty() ? kFine : 0);
        if (!coarseValues.empty()) {
            const int first = coarse.indexOf({node.x / 2, node.y / 2, node.z / 2});
            for (int z = 0; z <= odd.z; ++z)
                for (int y = 0; y <= odd.y; ++y)
                    for (int x = 0; x <= odd.x; ++x) {
                        value += coarseValues[first + coarse.indexOf({x, y, z})];
                        shared &= coarseFlags[first + coarse.indexOf({x, y, z})];
                    }
            value /= float(1 << steps);
        }
        // The last level need only know that no face parts the node from those that it has its value from.
        if ((shared & kNearMesh) != 0 && (steps > 0 || !isLast)) {
            constexpr float kMargin = 1.02f;  // For rounding.
            AnyFace any{winding.shape, lattice.placeOf(node),
                        kMargin * square(lattice.cell) * float(isLast ? steps : 3)};
            winding.shape.visit(any.query, any);
            if (any.squaredReach >= 0) shared &= ~kNearMesh;
        }
        const bool isOwn = coarseValues.empty() || (steps > 0 && (shared & kNearMesh) != 0);
        values[i] = isOwn ? winding.rough(lattice.placeOf(node)) : value;
        flags[i] = std::uint8_t(shared);
    }
};

/// Finds the nodes whose exact values place the surface across a hole.
struct MarkDoubtfulNodes {
    /// Several times the error of `Winding::rough`.
    static constexpr float kDoubt = 0.2f;
    Lattice lattice;
    Span<const float> values;
    Span<std::uint8_t> flags;
    Span<unsigned> count;

    MAQUETTE_HD void operator()(int i) const {
        if (std::abs(values[i] - kHalf) > kDoubt || (flags[i] & kFine) != 0) return;
        const Vec3i node = lattice.nodeAt(i), strides{1, lattice.size.x, lattice.size.x * lattice.size.y};
        const bool isInside = values[i] > kHalf;
        bool parts = false;
        for (int axis = 0; axis < 3; ++axis)
            parts = parts || (node[axis] > 0 && (values[i - strides[axis]] > kHalf) != isInside) ||
                    (node[axis] + 1 < lattice.size[axis] && (values[i + strides[axis]] > kHalf) != isInside);
        if (!parts) return;
        flags[i] |= kWanted;
        fetchAdd(count[0], 1);
    }
};

struct SettleNodes {
    Winding winding;
    Lattice lattice;
    Span<float> values;
    Span<std::uint8_t> flags;

    MAQUETTE_HD void operator()(int i) const {
        if ((flags[i] & kWanted) == 0) return;
        values[i] = winding.fine(lattice.placeOf(lattice.nodeAt(i)));
        flags[i] ^= kWanted | kFine;
    }
};

}  // namespace maquette::solid
