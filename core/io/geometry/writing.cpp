#include "core/io/geometry/writing.h"

#include <bit>

#include "core/base/parallel.h"

namespace maquette::geometry_io {

static_assert(std::endian::native == std::endian::little);

Vec3d Output::position(std::size_t i) const {
    const Vec3d local = geometry.positions[i].as<double>();
    return geometry.origin + (extras.remainders.empty() ? local : local + extras.remainders[i].as<double>());
}

std::pair<Vec3d, Vec3d> Output::bounds() const {
    Vec3d low = geometry.positions.empty() ? geometry.origin : position(0), high = low;
    for (std::size_t i = 0; i < geometry.positions.size(); ++i) {
        low = lowest(low, position(i));
        high = highest(high, position(i));
    }
    return {low, high};
}

double Output::tolerance() const {
    const auto [low, high] = bounds();
    return low == high ? 1e-6 : minOf(1e-6 * norm(high - low), 5e-5);
}

bool Output::needsDoubles(Vec3d steps) const {
    if (geometry.origin == Vec3d{} && extras.remainders.empty()) return false;
    const double common = tolerance();
    for (std::size_t i = 0; i < geometry.positions.size(); ++i) {
        const Vec3d exact = position(i);
        for (int axis = 0; axis < 3; ++axis) {
            const volatile float rounded = float(exact[axis]);  // GCC 12's vectoriser can skip the rounding.
            const double error = std::abs(rounded - exact[axis]);
            if (error > common || (steps[axis] > 0 && error >= steps[axis] / 2)) return true;
        }
    }
    return false;
}

Vec3i Output::decimals() const {
    const double common = std::ceil(-std::log10(tolerance())) + 1;
    Vec3i decimals;
    for (int axis = 0; axis < 3; ++axis) {
        const double own = extras.steps[axis] > 0 ? std::ceil(-std::log10(extras.steps[axis]) - 1e-9) : 0;
        decimals[axis] = int(clampTo(maxOf(common, own), 6.0, 30.0));
    }
    return decimals;
}

void Output::writeRecords(std::size_t count,
                          const std::function<void(std::size_t, std::string&)>& append) const {
    constexpr std::size_t kPiece = 1 << 14, kPieces = 32;
    std::vector<std::string> pieces(kPieces);
    for (std::size_t first = 0; first < count; first += kPiece * kPieces) {
        parallelRanges(minOf(kPiece * kPieces, count - first), kPiece,
                       [&](std::size_t begin, std::size_t end) {
                           std::string bytes = std::move(pieces[begin / kPiece]);
                           for (std::size_t i = begin; i < end; ++i) append(first + i, bytes);
                           pieces[begin / kPiece] = std::move(bytes);
                       });
        for (std::string& piece : pieces) {
            file.write(piece);
            piece.clear();
        }
    }
}

}  // namespace maquette::geometry_io
