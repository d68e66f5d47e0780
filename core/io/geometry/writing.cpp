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

bool Output::needsDoubles() const {
    if (geometry.origin == Vec3d{} && extras.remainders.empty()) return false;
    const double limit = square(tolerance());
    for (std::size_t i = 0; i < geometry.positions.size(); ++i) {
        const Vec3d exact = position(i);
        for (int axis = 0; axis < 3; ++axis) {
            const volatile float rounded = float(exact[axis]);  // GCC 12's vectoriser can skip the rounding.
            if (square(rounded - exact[axis]) > limit) return true;
        }
    }
    return false;
}

int Output::decimals() const {
    return int(clampTo(std::ceil(-std::log10(tolerance())) + 1, 6.0, 30.0));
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
