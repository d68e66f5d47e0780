#include "core/bundle/skyline.h"
#include "gpu/runtime/kernels.cuh"

// Right-looking Cholesky, two launches for each column of tiles.
namespace maquette::bundle {
namespace {

static_assert(kTile == kWarpSize, "a lane holds a row of a tile");
constexpr int kUpdateWarps = 8;
constexpr int kSubstitutionThreads = 512;

/// Every warp factorises the diagonal tile, which is quicker than waiting for one to do it, and solves one
/// tile below it on the way. The last warp has no such tile, and stores the factor instead.
__global__ void __launch_bounds__(kWarpSize)
    finishColumn(SkylineView matrix, int column, Span<const int> rows) {
    __shared__ double factorColumn[2][kTile];
    const int lane = threadIdx.x;
    const bool below = blockIdx.x < rows.size;
    const double* const diagonal = matrix.tile(column, column);
    const double* const source = below ? matrix.tile(rows[blockIdx.x], column) : diagonal;
    double* const target = below ? matrix.tile(rows[blockIdx.x], column) : matrix.diagonalFactor(column);
    double a[kTile], b[kTile];
    MAQUETTE_UNROLL
    for (int j = 0; j < kTile; ++j) {
        a[j] = diagonal[j * kTile + lane];
        b[j] = source[j * kTile + lane];
    }
    MAQUETTE_UNROLL
    for (int j = 0; j < kTile; ++j) {
        const double scale = rsqrt(__shfl_sync(kAllLanes, a[j], j));
        const double ownA = lane < j ? 0 : a[j] * scale, ownB = below ? b[j] * scale : ownA;
        target[j * kTile + lane] = ownB;
        factorColumn[j % 2][lane] = ownA;
        __syncwarp();
        MAQUETTE_UNROLL
        for (int k = j + 1; k < kTile; ++k) {
            a[k] -= ownA * factorColumn[j % 2][k];
            b[k] -= ownB * factorColumn[j % 2][k];
        }
    }
}

/// Subtracts the product of two of the column's tiles from the tile where their rows cross.
__global__ void __launch_bounds__(kUpdateWarps* kWarpSize)
    updateRest(SkylineView matrix, int column, Span<const int> rows) {
    if (blockIdx.y > blockIdx.x) return;
    __shared__ double left[kTileSize], right[kTileSize];
    const int row = rows[blockIdx.x], other = rows[blockIdx.y];
    const double *leftTile = matrix.tile(row, column), *rightTile = matrix.tile(other, column);
    double* const target = matrix.tile(row, other);
    constexpr int kEach = kTile / kUpdateWarps;
    const int lane = threadIdx.x, first = threadIdx.y * kEach;
    double sums[kEach];
    MAQUETTE_UNROLL
    for (int j = 0; j < kEach; ++j) {
        const int at = (first + j) * kTile + lane;
        left[at] = leftTile[at];
        right[at] = rightTile[at];
        sums[j] = target[at];
    }
    __syncthreads();
    for (int k = 0; k < kTile; ++k) {
        MAQUETTE_UNROLL
        for (int j = 0; j < kEach; ++j) sums[j] -= left[k * kTile + lane] * right[k * kTile + first + j];
    }
    MAQUETTE_UNROLL
    for (int j = 0; j < kEach; ++j) target[(first + j) * kTile + lane] = sums[j];
}

/// One warp's part: lane j holds column j of the diagonal factor. Entries past the system's size are known.
__device__ double solveDiagonal(const SkylineView& matrix, int row, double value) {
    const int lane = threadIdx.x;
    const double* const column = matrix.diagonalFactor(row) + lane * kTile;
    const bool unknown = row * kTile + lane < matrix.size;
    const double scale = unknown ? 1 / column[lane] : 1;
    double entries[kTile];
    MAQUETTE_UNROLL
    for (int i = 0; i < kTile; ++i) entries[i] = unknown && i > lane ? column[i] * scale : 0;
    value *= scale;
    MAQUETTE_UNROLL
    for (int i = kTile - 1; i > 0; --i) value -= entries[i] * __shfl_sync(kAllLanes, value, i);
    return value;
}

/// With the entry of the right-hand side's row held at -1, the rest of Lᵀ·x = 0 is the system to solve.
__global__ void __launch_bounds__(kSubstitutionThreads) substituteBack(SkylineView matrix, Span<double> x) {
    __shared__ double own[kTile];
    for (int i = threadIdx.x; i < x.count(); i += kSubstitutionThreads) x[i] = i == matrix.size ? -1 : 0;
    for (int row = matrix.rows() - 1; row >= 0; --row) {
        __syncthreads();
        if (threadIdx.x < kTile) {
            double& entry = x[row * kTile + threadIdx.x];
            entry = own[threadIdx.x] = solveDiagonal(matrix, row, entry);
        }
        __syncthreads();
        for (int v = matrix.firstTile[row] * kTile + threadIdx.x; v < row * kTile;
             v += kSubstitutionThreads) {
            const auto* column =
                reinterpret_cast<const double2*>(matrix.tile(row, v / kTile) + v % kTile * kTile);
            double sum = 0;
            MAQUETTE_UNROLL
            for (int i = 0; i < kTile / 2; ++i)
                sum += column[i].x * own[2 * i] + column[i].y * own[2 * i + 1];
            x[v] -= sum;
        }
    }
}

void launchSolveSkyline(CudaBackend& cuda, const SolveSkyline& kernel) {
    const std::vector<int>& start = kernel.shape->columnStart;
    for (int column = 0; column < kernel.matrix.rows(); ++column) {
        const int count = start[column + 1] - start[column];
        const Span<const int> rows = kernel.columnRows.subspan(start[column], count);
        finishColumn<<<count + 1, kWarpSize, 0, cuda.stream()>>>(kernel.matrix, column, rows);
        if (count > 0)
            updateRest<<<dim3(count, count), dim3(kWarpSize, kUpdateWarps), 0, cuda.stream()>>>(kernel.matrix,
                                                                                                column, rows);
    }
    substituteBack<<<1, kSubstitutionThreads, 0, cuda.stream()>>>(kernel.matrix, kernel.solution);
}

const KernelSet kKernels{tuned<SolveSkyline, launchSolveSkyline>()};

}  // namespace
}  // namespace maquette::bundle
