#pragma once

#include "core/base/buffer.h"
#include "core/base/vec.h"

namespace maquette::bundle {

inline constexpr int kTile = 32;
inline constexpr int kTileSize = kTile * kTile;
/// The diagonal entry of the right-hand side's row: large enough to keep the matrix positive.
inline constexpr double kRightHandDiagonal = 1e300;

/// The lower triangle of a symmetric matrix in square tiles, each stored column by column. A row of tiles
/// runs from its first one that is not zero to the diagonal, which is all that a Cholesky factor can fill.
/// Row `size` holds the right-hand side, so that factorising does the forward substitution too; the rows
/// after it are the identity's.
struct SkylineView {
    int size = 0;
    Span<const int> firstTile;  ///< For each row of tiles.
    Span<const int> rowStart;
    Span<double> tiles;
    Span<double> diagonalFactors;  ///< One tile for each row; those in `tiles` are left unfactorised.

    MAQUETTE_HD int rows() const { return firstTile.count(); }
    MAQUETTE_HD double* tile(int row, int column) const {
        return &tiles[std::size_t(rowStart[row] + column - firstTile[row]) * kTileSize];
    }
    MAQUETTE_HD double* diagonalFactor(int row) const {
        return &diagonalFactors[std::size_t(row) * kTileSize];
    }
};

/// Which tiles a skyline matrix has.
struct SkylineShape {
    /// `firstColumn` gives the first entry of each row that may not be zero.
    explicit SkylineShape(const std::vector<int>& firstColumn);

    /// Of a factorisation.
    [[nodiscard]] double operations() const;

    int size = 0;
    std::vector<int> firstTile;
    std::vector<int> rowStart;
    std::vector<int> columnStart;  ///< Into the list of each column's rows below the diagonal.
};

/// Factorises in place and solves. A matrix that is not positive definite gives NaN.
struct SolveSkyline {
    SkylineView matrix;
    const SkylineShape* shape;  ///< In host memory.
    Span<const int> columnRows;
    Span<double> solution;  ///< One entry for each row, padding included.

    void runOnCpu() const;
};

class SkylineMatrix {
public:
    SkylineMatrix(Backend& backend, SkylineShape shape);

    [[nodiscard]] SkylineView view() {
        return {shape_.size, firstTile_, rowStart_, tiles_, diagonalFactors_};
    }
    /// The row and column of every tile, in the order of storage.
    [[nodiscard]] Span<const Vec2i> tilePositions() const { return tilePositions_; }

    /// Overwrites the matrix with its factor. The result is valid until the next call.
    Span<const double> solve();
    /// These entries of the inverse's diagonal. Requires `solve`.
    [[nodiscard]] std::vector<double> inverseDiagonal(const std::vector<int>& indices) const;

private:
    Backend& backend_;
    SkylineShape shape_;
    Buffer<int> firstTile_;
    Buffer<int> rowStart_;
    Buffer<int> columnRows_;
    Buffer<Vec2i> tilePositions_;
    Buffer<double> tiles_;
    Buffer<double> diagonalFactors_;
    Buffer<double> solution_;
};

}  // namespace maquette::bundle
