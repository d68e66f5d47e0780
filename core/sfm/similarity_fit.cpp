#include "core/sfm/similarity_fit.h"

#include <array>

namespace maquette {
namespace {

using Mat4 = std::array<std::array<double, 4>, 4>;

/// Scaled to a trace of 1.
Mat4 squared(const Mat4& m) {
    Mat4 result{};
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
            for (int k = 0; k < 4; ++k) result[i][j] += m[i][k] * m[k][j];
    const double sum = result[0][0] + result[1][1] + result[2][2] + result[3][3];
    for (auto& row : result)
        for (double& value : row) value /= sum;
    return result;
}

Vec3d meanOf(const std::vector<Vec3d>& points) {
    Vec3d sum;
    for (const Vec3d& point : points) sum += point;
    return sum / double(points.size());
}

}  // namespace

// Horn's way: the quaternion is the leading eigenvector of a 4×4 matrix. Shifted to be positive and squared
// again and again, that matrix becomes the eigenvector's outer product.
Mat3d bestRotation(const Mat3d& covariance) {
    const Mat3d& c = covariance;
    const double shift = 2 * std::sqrt(trace(c * transposed(c)));
    if (!(shift > 0)) return Mat3d::identity();
    const Vec3d skew{c(2, 1) - c(1, 2), c(0, 2) - c(2, 0), c(1, 0) - c(0, 1)};
    Mat4 m{};
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) m[i][j] = c(i, j) + c(j, i) + (i == j ? shift - trace(c) : 0);
        m[i][3] = m[3][i] = skew[i];
    }
    m[3][3] = shift + trace(c);
    for (int i = 0; i < 32; ++i) m = squared(m);
    int best = 0;
    for (int i = 1; i < 4; ++i) best = m[i][i] > m[best][best] ? i : best;
    return rotationFromQuaternion(Vec4<double>{m[best][0], m[best][1], m[best][2], m[best][3]});
}

Similarity fitSimilarity(const std::vector<Vec3d>& source, const std::vector<Vec3d>& target) {
    const Vec3d sourceMean = meanOf(source), targetMean = meanOf(target);
    Mat3d covariance;
    double spread = 0;
    for (std::size_t i = 0; i < source.size(); ++i) {
        covariance = covariance + outer(target[i] - targetMean, source[i] - sourceMean);
        spread += squaredNorm(source[i] - sourceMean);
    }
    const Mat3d rotation = bestRotation(covariance);
    const double scale = spread > 0 ? trace(transposed(rotation) * covariance) / spread : 1;
    return {scale, rotation, targetMean - rotation * sourceMean * scale};
}

Rigid3d fitRigid(const std::vector<Vec3d>& source, const std::vector<Vec3d>& target) {
    const Mat3d rotation = fitSimilarity(source, target).rotation;
    return {rotation, meanOf(target) - rotation * meanOf(source)};
}

}  // namespace maquette
