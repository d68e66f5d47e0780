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

/// For every source and every unknown of a shared lens, the sum over the latter's sources. Only those count
/// that are of the same camera, or of one that shares a point with it.
struct FoldSharedLenses {
    UnfoldedMatrix unfolded;
    Span<const int> neighbourStart;
    Span<const int> neighbours;  ///< Of each camera, with itself.
    Span<double> folded;

    MAQUETTE_HD void operator()(int index, int shared) const {
        const UnknownView& unknowns = unfolded.system.unknowns;
        const Source source = unknowns.sources[index];
        const int unknown = unknowns.firstShared + shared;
        const short slot = unknowns.sources[unknowns.sourceStart[unknown]].slot;
        double sum = 0;
        for (int i = neighbourStart[source.camera]; i < neighbourStart[source.camera + 1]; ++i)
            if (const int at = neighbours[i] * kSlots + slot; unknowns.ofSlot[at] == unknown)
                sum += unfolded({neighbours[i], slot, unknowns.columnOfSlot[at]}, source);
        folded[shared * unknowns.sources.size + index] = sum;
    }
};

/// A source's share of its unknown's entry in a shared unknown's row.
struct FoldedTerm {
    Span<const double> folded;
    std::size_t sourceCount;

    MAQUETTE_HD double operator()(int source, int shared) const {
        return folded[shared * sourceCount + source];
    }
};

struct AssembleTiles {
    UnfoldedMatrix unfolded;
    SourceSums<FoldedTerm> sharedRows;
    Span<const Vec2i> positions;
    Span<double> tiles;

    MAQUETTE_HD void operator()(int i) const {
        const int tile = i / kTileSize, element = i % kTileSize;
        const int row = positions[tile].x * kTile + element % kTile,
                  column = positions[tile].y * kTile + element / kTile;
        tiles[i] = row < column ? 0 : entry(row, column);
    }

    MAQUETTE_HD double entry(int row, int column) const {
        const ReducedSystem& system = unfolded.system;
        const UnknownView& unknowns = system.unknowns;
        if (row > unknowns.count()) return row == column ? 1 : 0;
        if (row == unknowns.count()) return row == column ? kRightHandDiagonal : -system.gradient[column];
        return (row == column ? system.damping[row] : 0) +
               (row < unknowns.firstShared ? unfolded(unknowns.sources[row], unknowns.sources[column])
                                           : sharedRows.of(column, row - unknowns.firstShared));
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
    SkylineMatrix matrix_;
    Buffer<double> folded_, corner_;
    Buffer<int> neighbourStart_, neighbours_;
    int wordsPerRow_;
    Buffer<PairIndex::Word> words_;
    Buffer<int> rowStart_;
    Buffer<Vec2i> pairs_;
    Buffer<double> blocks_;
};

}  // namespace maquette::bundle
