#include "core/bundle/skyline.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/base/error.h"
#include "core/base/launch.h"
#include "core/bundle/lanes.h"

namespace maquette::bundle {
namespace {

/// Subtracts left·rightᵀ, summed over `count` consecutive tiles of each, from a tile.
void subtractProducts(const double* left, const double* right, int count, double* target) {
    constexpr int kRows = 2 * kLanes, kColumns = 4, kTilesInCache = 2;
    for (int first = 0; first < count; first += kTilesInCache) {
        const int begin = first * kTileSize, end = minOf(first + kTilesInCache, count) * kTileSize;
        for (int patch = 0; patch < kTileSize / (kRows * kColumns); ++patch) {
            const int row = patch % (kTile / kRows) * kRows, column = patch / (kTile / kRows) * kColumns;
            Lanes upper[kColumns] = {}, lower[kColumns] = {};
            for (int k = begin; k < end; k += kTile) {
                const Lanes a = loadLanes(left + k + row), b = loadLanes(left + k + row + kLanes);
#pragma GCC unroll 4
                for (int j = 0; j < kColumns; ++j) {
                    upper[j] += a * right[k + column + j];
                    lower[j] += b * right[k + column + j];
                }
            }
#pragma GCC unroll 4
            for (int j = 0; j < kColumns; ++j) {
                double* const at = target + (column + j) * kTile + row;
                storeLanes(at, loadLanes(at) - upper[j]);
                storeLanes(at + kLanes, loadLanes(at + kLanes) - lower[j]);
            }
        }
    }
}

/// Subtracts from a tile's column its earlier columns, each times its entry in the factor's row.
void reduceColumn(const double* factor, int column, double* tile) {
    constexpr int kRegisters = kTile / kLanes;
    Lanes sum[kRegisters] = {};
    for (int k = 0; k < column; ++k) {
#pragma GCC unroll 8
        for (int r = 0; r < kRegisters; ++r)
            sum[r] += loadLanes(tile + k * kTile + r * kLanes) * factor[k * kTile + column];
    }
#pragma GCC unroll 8
    for (int r = 0; r < kRegisters; ++r) {
        double* const at = tile + column * kTile + r * kLanes;
        storeLanes(at, loadLanes(at) - sum[r]);
    }
}

/// Turns a tile into the factor's, given that all columns of tiles before it are done.
void finishTile(const SkylineView& matrix, int row, int column) {
    const int first = maxOf(matrix.firstTile[row], matrix.firstTile[column]);
    double* const factor = matrix.diagonalFactor(column);
    double* const tile = row == column ? factor : matrix.tile(row, column);
    if (row == column) std::copy_n(matrix.tile(row, row), kTileSize, factor);
    subtractProducts(matrix.tile(row, first), matrix.tile(column, first), column - first, tile);
    for (int j = 0; j < kTile; ++j) {
        reduceColumn(factor, j, tile);
        double* const values = tile + j * kTile;
        if (row == column) std::fill_n(values, j, 0.0);
        const double scale = 1 / (row == column ? std::sqrt(values[j]) : factor[j * kTile + j]);
        for (int i = 0; i < kTile; ++i) values[i] *= scale;
    }
}

double dotColumn(const double* column, const double* values) {
    Lanes sum{};
    for (int i = 0; i < kTile; i += kLanes) sum += loadLanes(column + i) * loadLanes(values + i);
    return sum[0] + sum[1] + sum[2] + sum[3];
}

/// With the entry of the right-hand side's row held at -1, the rest of Lᵀ·x = 0 is the system to solve.
void substituteBack(const SkylineView& matrix, double* x) {
    std::fill_n(x, matrix.rows() * kTile, 0.0);
    x[matrix.size] = -1;
    for (int row = matrix.rows() - 1; row >= 0; --row) {
        double* const own = x + row * kTile;
        for (int j = minOf(kTile, matrix.size - row * kTile) - 1; j >= 0; --j) {
            const double* const column = matrix.diagonalFactor(row) + j * kTile;
            for (int i = j + 1; i < kTile; ++i) own[j] -= column[i] * own[i];
            own[j] /= column[j];
        }
        for (int v = matrix.firstTile[row] * kTile; v < row * kTile; ++v)
            x[v] -= dotColumn(matrix.tile(row, v / kTile) + v % kTile * kTile, own);
    }
}

/// The squared length of a column of the factor's inverse.
double inverseColumnSquared(const SkylineView& matrix, int index) {
    std::vector<double> x(std::size_t(matrix.rows()) * kTile);
    x[index] = 1;
    double sum = 0;
    for (int row = index / kTile; row < matrix.rows(); ++row) {
        double* const own = &x[std::size_t(row) * kTile];
        for (int v = maxOf(index, matrix.firstTile[row] * kTile); v < minOf((row + 1) * kTile, matrix.size);
             ++v) {
            const bool onDiagonal = v / kTile == row;
            const double* column =
                (onDiagonal ? matrix.diagonalFactor(row) : matrix.tile(row, v / kTile)) + v % kTile * kTile;
            if (onDiagonal) {
                x[v] /= column[v % kTile];
                sum += square(x[v]);
            }
            for (int i = onDiagonal ? v % kTile + 1 : 0; i < kTile; ++i) own[i] -= column[i] * x[v];
        }
    }
    return sum;
}

}  // namespace

SkylineShape::SkylineShape(const std::vector<int>& firstColumn)
    : size(int(firstColumn.size())),
      firstTile(size / kTile + 1),
      rowStart{0},
      columnStart(firstTile.size() + 1) {
    std::iota(firstTile.begin(), firstTile.end(), 0);
    for (int i = 0; i < size; ++i) firstTile[i / kTile] = minOf(firstTile[i / kTile], firstColumn[i] / kTile);
    firstTile.back() = 0;
    for (int row = 0; row < int(firstTile.size()); ++row) {
        rowStart.push_back(rowStart.back() + row - firstTile[row] + 1);
        for (int column = firstTile[row]; column < row; ++column) ++columnStart[column + 1];
    }
    std::partial_sum(columnStart.begin(), columnStart.end(), columnStart.begin());
}

double SkylineShape::operations() const {
    double products = 0;
    for (std::size_t i = 0; i < firstTile.size(); ++i)
        products += square(columnStart[i + 1] - columnStart[i] + 1.0);
    return products * kTileSize * kTile;
}

void SolveSkyline::runOnCpu() const {
    constexpr int kProductsPerTask = 16;
    for (int column = 0; column < matrix.rows(); ++column) {
        vectorised([&] { finishTile(matrix, column, column); });
        const int first = shape->columnStart[column];
        const int grain = ceilDiv(kProductsPerTask, column - matrix.firstTile[column] + 1);
        parallelRanges(shape->columnStart[column + 1] - first, grain,
                       [&](std::size_t begin, std::size_t end) {
                           vectorised([&] {
                               for (std::size_t i = begin; i < end; ++i)
                                   finishTile(matrix, columnRows[first + i], column);
                           });
                       });
    }
    substituteBack(matrix, solution.data);
}

SkylineMatrix::SkylineMatrix(Backend& backend, SkylineShape shape)
    : backend_(backend),
      shape_(std::move(shape)),
      firstTile_(backend, shape_.firstTile),
      rowStart_(backend, shape_.rowStart),
      tiles_(backend, std::size_t(shape_.rowStart.back()) * kTileSize),
      diagonalFactors_(backend, firstTile_.size() * kTileSize),
      solution_(backend, firstTile_.size() * kTile) {
    if (tiles_.size() > std::numeric_limits<int>::max())
        throw Error({.code = "bad_problem",
                     .subject = "bundle adjustment",
                     .cause = "the cameras' matrix is too large to factorise",
                     .remedy = "Set bundle.solver to auto or iterative."});
    std::vector<Vec2i> positions;
    std::vector<int> columnRows(shape_.columnStart.back()), next = shape_.columnStart;
    for (int row = 0; row < firstTile_.count(); ++row)
        for (int column = shape_.firstTile[row]; column <= row; ++column) {
            positions.push_back({row, column});
            if (column < row) columnRows[next[column]++] = row;
        }
    columnRows_ = {backend, columnRows};
    tilePositions_ = {backend, positions};
}

Span<const double> SkylineMatrix::solve() {
    runTuned(backend_, SolveSkyline{view(), &shape_, columnRows_, solution_});
    return solution_.span().subspan(0, shape_.size);
}

std::vector<double> SkylineMatrix::inverseDiagonal(const std::vector<int>& indices) const {
    if (indices.empty()) return {};
    // Only the rows from the first index on take part; for shared lenses those are the last one or two.
    const int firstNeeded = shape_.rowStart[std::ranges::min(indices) / kTile];
    const std::size_t skipped = std::size_t(firstNeeded) * kTileSize;
    std::vector<double> tiles = tiles_.download(skipped, tiles_.size() - skipped),
                        factors = diagonalFactors_.download(), result(indices.size());
    std::vector<int> rowStart = shape_.rowStart;
    for (int& start : rowStart) start -= firstNeeded;
    const SkylineView onHost{shape_.size,
                             {shape_.firstTile.data(), shape_.firstTile.size()},
                             {rowStart.data(), rowStart.size()},
                             {tiles.data(), tiles.size()},
                             {factors.data(), factors.size()}};
    parallelFor(indices.size(), [&](std::size_t i) { result[i] = inverseColumnSquared(onHost, indices[i]); });
    return result;
}

}  // namespace maquette::bundle
