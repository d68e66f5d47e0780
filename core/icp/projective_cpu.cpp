#include <cstring>

#include "core/base/launch.h"
#include "core/icp/projective_kernels.h"

namespace maquette::icp {
namespace {

constexpr int kLanes = 8;
constexpr int kBandRows = 8;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Integers = int __attribute__((vector_size(4 * kLanes)));

/// Eight floats that act as one. Unlike `Wide` they need no AVX2, so the plain code has them too.
struct Lanes {
    Floats values;

#ifdef __clang__
    Lanes(float value = 0) : values(value - Floats{}) {}
#else
    /// As a shuffle, since GCC fills the lanes one by one otherwise.
    Lanes(float value = 0) : values{} {
        values[0] = value;
        values = __builtin_shuffle(values, Integers{});
    }
#endif
    Lanes(Floats all) : values(all) {}

    Lanes& operator+=(const Lanes& b) {
        return *this = values + b.values;
    }
    friend Lanes operator+(const Lanes& a, const Lanes& b) {
        return a.values + b.values;
    }
    friend Lanes operator-(const Lanes& a, const Lanes& b) {
        return a.values - b.values;
    }
    friend Lanes operator-(const Lanes& a) {
        return -a.values;
    }
    friend Lanes operator*(const Lanes& a, const Lanes& b) {
        return a.values * b.values;
    }
    friend Lanes operator/(const Lanes& a, const Lanes& b) {
        return a.values / b.values;
    }
    friend Lanes isBelow(const Lanes& a, const Lanes& b) {
        return a.values < b.values ? Floats{} + 1 : Floats{};
    }
    friend Lanes atLeast(const Lanes& a, const Lanes& b) {
        return a.values > b.values ? a.values : b.values;
    }
    friend Lanes pixelOf(const Lanes& position, const Lanes& last) {
        const Floats inside = -atLeast(-atLeast(position, 0), -last).values;
        return __builtin_convertvector(__builtin_convertvector(inside, Integers), Floats);
    }
};

/// Loads a texel for each lane, and transposes the 8×8 floats.
struct FetchTexels {
    Texel<Lanes> operator()(const LevelView& level, const Lanes& x, const Lanes& y) const {
        static_assert(sizeof(Texel<float>) == sizeof(Floats));
        const Integers index = __builtin_convertvector(y.values, Integers) * level.camera.width +
                               __builtin_convertvector(x.values, Integers);
        Floats a[kLanes], b[kLanes];
#pragma GCC unroll 8
        for (int i = 0; i < kLanes; ++i) std::memcpy(&a[i], level.texels + index[i], sizeof(Floats));
#pragma GCC unroll 4
        for (int i = 0; i < kLanes; i += 2) {
            b[i] = __builtin_shufflevector(a[i], a[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
            b[i + 1] = __builtin_shufflevector(a[i], a[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
        }
#pragma GCC unroll 4
        for (int i = 0; i < kLanes; i += 2) {
            const int from = i / 4 * 4 + i / 2 % 2;
            a[i] = __builtin_shufflevector(b[from], b[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
            a[i + 1] = __builtin_shufflevector(b[from], b[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
        }
#pragma GCC unroll 4
        for (int i = 0; i < kLanes / 2; ++i) {
            b[i] = __builtin_shufflevector(a[i], a[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
            b[i + 4] = __builtin_shufflevector(a[i], a[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
        }
        return {{b[0], b[1], b[2]}, b[3], b[4], {b[5], b[6]}, b[7]};
    }
};

MotionSums sumBand(const PairRules rules, const AlignState& state, int firstRow, int endRow) {
    const Rigid3<Lanes> pose = state.targetFromSource.as<Lanes>();
    const float brightness = state.brightness;
    const int width = rules.source.camera.width;
    Lanes sums[MotionSums::kCount];
    for (int row = firstRow; row < endRow; ++row) {
        for (int column = 0; column < width; column += kLanes) {
            // Lanes past the row's end repeat its last texel, which is empty.
            const Lanes x = pixelOf(Floats{0, 1, 2, 3, 4, 5, 6, 7} + float(column), Lanes(float(width - 1)));
            const Lanes y = float(row);
            const Texel<Lanes> source = FetchTexels{}(rules.source, x, y);
            addPair(sums, rules, pairUp(rules, pose, x, y, source, FetchTexels{}), source.hasColor,
                    brightness);
        }
    }
    MotionSums total;
    for (int slot = 0; slot < MotionSums::kCount; ++slot)
        for (int lane = 0; lane < kLanes; ++lane) total[slot] += sums[slot].values[lane];
    return total;
}

}  // namespace

void Align::runOnCpu() const {
    AlignState now = initialState();
    for (int step = 0; step < maxSteps && !finished(now.iteration); ++step) {
        const PairRules& rules = levels[levelOf(now.iteration)];
        std::vector<MotionSums> bands(ceilDiv(rules.source.camera.height, kBandRows));
        parallelRanges(rules.source.camera.height, kBandRows, [&](std::size_t begin, std::size_t end) {
            vectorised([&] { bands[begin / kBandRows] = sumBand(rules, now, int(begin), int(end)); });
        });
        now.sums = {};
        for (const MotionSums& band : bands) now.sums += band;
        advance(now);
    }
    state[0] = now;
}

}  // namespace maquette::icp
