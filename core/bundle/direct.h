#pragma once

#include "core/bundle/covisibility.h"
#include "core/bundle/reduced_system.h"
#include "core/bundle/skyline.h"

namespace maquette::bundle {

/// The reduced matrix as if no lens were shared: an entry for any two sources.
struct UnfoldedMatrix {
    ReducedSystem system;
    PairIndex index;
    Span<const double> blocks;

    MAQUETTE_HD double operator()(Source a, Source b) const {
        if (a.camera != b.camera) return a.camera > b.camera ? -coupling(a, b) : -coupling(b, a);
        return system.own(a.camera, a.column, b.column) - coupling(a, b) - coupling(b, a);
    }

    MAQUETTE_HD double coupling(Source row, Source column) const {
        const int block = index(row.camera, column.camera);
        const BlockShape shape = system.unknowns.shape;
        return block < 0
                   ? 0
                   : blocks[std::size_t(block) * shape.size() + row.column * shape.stride + column.column];
    }
};

/// For every source and every unknown of a shared lens, the sum over the latter's sources.
struct FoldSharedLenses {
    UnfoldedMatrix unfolded;
    int firstShared;
    Span<double> folded;

    MAQUETTE_HD void operator()(int source, int shared) const {
        const UnknownView& unknowns = unfolded.system.unknowns;
        double sum = 0;
        for (int i = unknowns.sourceStart[firstShared + shared];
             i < unknowns.sourceStart[firstShared + shared + 1]; ++i)
            sum += unfolded(unknowns.sources[i], unknowns.sources[source]);
        folded[shared * unknowns.sources.size + source] = sum;
    }
};

struct AssembleTiles {
    UnfoldedMatrix unfolded;
    int firstShared;
    Span<const double> folded;
    Span<const Vec2i> positions;
    Span<double> tiles;

    MAQUETTE_HD void operator()(int element, int tile) const {
        const int row = positions[tile].x * kTile + element % kTile,
                  column = positions[tile].y * kTile + element / kTile;
        tiles[std::size_t(tile) * kTileSize + element] = row < column ? 0 : entry(row, column);
    }

    MAQUETTE_HD double entry(int row, int column) const {
        const ReducedSystem& system = unfolded.system;
        const UnknownView& unknowns = system.unknowns;
        if (row > unknowns.count()) return row == column ? 1 : 0;
        if (row == unknowns.count()) return row == column ? kRightHandDiagonal : -system.gradient[column];
        double sum = row == column ? system.damping[row] : 0;
        if (row < firstShared) return sum + unfolded(unknowns.sources[row], unknowns.sources[column]);
        for (int i = unknowns.sourceStart[column]; i < unknowns.sourceStart[column + 1]; ++i)
            sum += folded[(row - firstShared) * unknowns.sources.size + i];
        return sum;
    }
};

/// Forms the reduced matrix and factorises it.
class DirectSolver final : public LinearSolver {
public:
    DirectSolver(Backend& backend, const Covisibility& covisibility, const Unknowns& unknowns);

    Solution solve(const ReducedSystem& system, Elimination& elimination) override;
    /// Holds the last system's factor.
    [[nodiscard]] const SkylineMatrix& matrix() const { return matrix_; }

private:
    Backend& backend_;
    int firstShared_;
    SkylineMatrix matrix_;
    Buffer<double> folded_;
    Buffer<int> blockOf_;
    Buffer<Vec2i> pairs_;
    Buffer<double> blocks_;
};

}  // namespace maquette::bundle
