#include "core/icp/motion_system.h"

#include <algorithm>
#include <array>

namespace maquette::icp {
namespace {

using Mat6 = std::array<std::array<double, 6>, 6>;

Mat3d blockOf(const MotionSums& sums, int firstRow, int firstColumn) {
    Mat3d block;
    for (int i = firstRow; i < firstRow + 3; ++i)
        for (int j = firstColumn; j < firstColumn + 3; ++j)
            block(i - firstRow, j - firstColumn) = sums[slotOf(minOf(i, j), maxOf(i, j))];
    return block;
}

/// Jacobi's rotations. Leaves the eigenvalues on the diagonal.
void diagonalise(Mat6& m) {
    constexpr int kSweeps = 6;
    for (int pair = 0; pair < kSweeps * 36; ++pair) {
        const int p = pair / 6 % 6, q = pair % 6;
        if (p >= q || std::abs(m[p][q]) <= 1e-9 * (std::abs(m[p][p]) + std::abs(m[q][q]))) continue;
        const double gap = (m[q][q] - m[p][p]) / (2 * m[p][q]);
        const double tangent = std::copysign(1.0, gap) / (std::abs(gap) + std::sqrt(gap * gap + 1));
        const double c = 1 / std::sqrt(tangent * tangent + 1), s = tangent * c;
        const auto turn = [=](double& a, double& b) {
            const double turned = c * a - s * b;
            b = s * a + c * b;
            a = turned;
        };
        for (int k = 0; k < 6; ++k) turn(m[k][p], m[k][q]);
        for (int k = 0; k < 6; ++k) turn(m[p][k], m[q][k]);
    }
}

}  // namespace

int freeMotionsOf(const MotionSums& sums, float minFirmness) {
    const Mat3d turns = blockOf(sums, 0, 0), mixed = blockOf(sums, 0, 3), shifts = blockOf(sums, 3, 3);
    const double weight = trace(shifts);
    if (!(weight > 0)) return 6;
    // The point nearest to all the lines along the gradients: about it, the levers are shortest.
    const Vec3d moment{mixed(2, 1) - mixed(1, 2), mixed(0, 2) - mixed(2, 0), mixed(1, 0) - mixed(0, 1)};
    const Vec3d pivot = inverse(Mat3d::identity() * (1.0001 * weight) - shifts) * moment;
    const Mat3d arm = crossMatrix(pivot), centredMixed = mixed - arm * shifts;
    const Mat3d centredTurns = turns - arm * transposed(mixed) - centredMixed * transposed(arm);
    // A sphere's levers are all zero; rounding must not pass for stiffness.
    const double lever = std::sqrt(maxOf(trace(centredTurns), 1e-3 * trace(turns) + 1e-30) / weight);

    Mat6 m{};
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            m[i][j] = centredTurns(i, j) / square(lever);
            m[i][j + 3] = m[j + 3][i] = centredMixed(i, j) / lever;
            m[i + 3][j + 3] = shifts(i, j);
        }
    }
    diagonalise(m);
    std::array<double, 6> stiffness{};
    for (int i = 0; i < 6; ++i) stiffness[i] = maxOf(m[i][i], 0.0);
    const double least = minFirmness * std::ranges::max(stiffness);
    return int(std::ranges::count_if(stiffness, [least](double value) { return value < least; }));
}

}  // namespace maquette::icp
