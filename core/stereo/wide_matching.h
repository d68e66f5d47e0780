#pragma once

#include <array>

#include "core/base/wide_memory.h"
#include "core/stereo/pixel_matcher.h"

// What `PixelMatcher` needs to take eight pixels at a time. Each lane may look at another source.
#if defined(__x86_64__)
namespace maquette::stereo {

/// One image for each lane, out of a table of eight.
template <class T>
struct WideImage {
    const T* const* table;
    WideInt entry, width, height, rowPitch;

    [[nodiscard]] bool empty() const { return table[0] == nullptr; }
    [[nodiscard]] wide::Eight<T> clamped(const WideInt& x, const WideInt& y) const {
        const wide::Spilled image(entry), at(clampTo(y, 0, height - 1) * rowPitch + clampTo(x, 0, width - 1));
        return wide::gather([&](int lane) { return table[image[lane]] + at[lane]; });
    }
};

/// A `Source` for each lane.
struct WideSource {
    Mat3<WideFloat> atInfinity;
    Vec3<WideFloat> epipole;
    WideImage<LumaPair> pairs;
    WideImage<float> earlierDepth;
    WideFloat earlierScale;
};

/// Holds the sources side by side in lanes, so that choosing one for each lane takes only shuffles. All of
/// them must have an earlier depth, or none.
class WideSources {
public:
    explicit WideSources(const Sweep& sweep) {
        static_assert(kMaxStereoSources == kWideLanes);
        const auto at = [&](int lane) { return &sweep.sources[lane < sweep.sourceCount ? lane : 0]; };
        const auto images = [&]<class T>(ImageView<const T> Source::*image, const T** table) {
            for (int lane = 0; lane < kWideLanes; ++lane) table[lane] = (at(lane)->*image).data;
            return WideImage<T>{table, laneNumbers(),
                                WideInt::of([&](int i) { return (at(i)->*image).width; }),
                                WideInt::of([&](int i) { return (at(i)->*image).height; }),
                                WideInt::of([&](int i) { return int((at(i)->*image).rowPitch); })};
        };
        all_ = {wide::gather([&](int lane) { return &at(lane)->atInfinity; }),
                wide::gather([&](int lane) { return &at(lane)->epipole; }), images(&Source::pairs, pairs_),
                images(&Source::earlierDepth, depths_),
                wide::gather([&](int lane) { return &at(lane)->earlierScale; })};
    }
    WideSources(const WideSources&) = delete;

    WideSource operator[](const WideInt& view) const {
        const auto vector = [&](const Vec3<WideFloat>& v) {
            return Vec3<WideFloat>{chosen(v.x, view), chosen(v.y, view), chosen(v.z, view)};
        };
        const auto image = [&]<class T>(const WideImage<T>& each) {
            return WideImage<T>{each.table, view, chosen(each.width, view), chosen(each.height, view),
                                chosen(each.rowPitch, view)};
        };
        const Vec3<WideFloat>* rows = all_.atInfinity.rows;
        return {{{vector(rows[0]), vector(rows[1]), vector(rows[2])}},
                vector(all_.epipole),
                image(all_.pairs),
                image(all_.earlierDepth),
                chosen(all_.earlierScale, view)};
    }

private:
    template <class T>
    MAQUETTE_AVX2 static Wide<T> chosen(const Wide<T>& values, const WideInt& lane) {
        return Wide<T>(
            typename Wide<T>::Vector(_mm256_permutevar8x32_ps(__m256(values.lanes), __m256i(lane.lanes))));
    }

    const LumaPair* pairs_[kWideLanes];
    const float* depths_[kWideLanes];
    WideSource all_;
};

struct WideSweep : Sweep {
    WideSources sources;

    explicit WideSweep(const Sweep& sweep) : Sweep(sweep), sources(sweep) {}
};

/// A `Random` for each lane.
class WideRandom {
public:
    WideRandom(std::uint32_t seed, const WideBits& first, std::uint32_t second)
        : lanes_([&]<int... Lane>(std::integer_sequence<int, Lane...>) {
              return std::array{Random(seed, first[Lane], second)...};
          }(std::make_integer_sequence<int, kWideLanes>())) {}

    WideFloat uniform(float low, float high) {
        return WideFloat::of([&](int lane) { return lanes_[lane].uniform(low, high); });
    }
    WideInt below(int bound) {
        return WideInt::of([&](int lane) { return lanes_[lane].below(bound); });
    }

private:
    std::array<Random, kWideLanes> lanes_;
};

/// The windows of eight pixels. Sources are sampled for one pixel after another, eight samples at a time, so
/// that a lane which is switched off costs nothing.
class WideWindow : public WindowOf<WideFloat> {
public:
    WideWindow(const ImageView<const Texel>& image, EightPixels<2> at, const MatchWeights& match)
        : WindowOf(image, at, match) {
        turn(weights, weights_);
        turn(centred, centred_);
    }

    /// As `PlainSampler`, with positions in 16 bits from the pixel that holds the centre.
    [[nodiscard]] WindowSumsOf<WideFloat> sums(const WideImage<LumaPair>& source,
                                               const WarpOf<WideFloat>& warp, const WideMask& wanted) const {
        const Vec2<WideInt> last{source.width - 1, source.height - 1};
        const Vec2<WideInt> origin{clampTo(WideInt(warp.centre.x), 0, last.x),
                                   clampTo(WideInt(warp.centre.y), 0, last.y)};
        const auto offset = [](const Vec2<WideFloat>& pixels) {
            const auto fixed = [](const WideFloat& value) {
                return WideInt(rounded(clampTo(value, -kLongestPx, kLongestPx) * kSteps));
            };
            return packed(fixed(pixels.x), fixed(pixels.y));
        };
        const auto steps = [](const WideInt& pixels) { return minOf(pixels, kFarthestPx) << kStepBits; };
        const Patches patches{offset(warp.centre - origin.as<WideFloat>()),
                              offset(warp.alongX),
                              offset(warp.alongY),
                              packed(-steps(origin.x), -steps(origin.y)),
                              packed(steps(last.x - origin.x) - 1, steps(last.y - origin.y) - 1),
                              packed(1, source.rowPitch)};
        const wide::Spilled entry(source.entry), start(origin.y * source.rowPitch + origin.x);
        WideFloat room[4];  // An array of `Vec4f` would be cleared by a slow string instruction.
        auto* const totals = reinterpret_cast<Vec4f*>(room);
        forEachLane(wanted, [&](int lane) {
            sample(source.table[entry[lane]] + start[lane], patches, lane, totals[lane]);
        });
        const Vec4<WideFloat> all = wide::load<1>(totals);
        return {all.x, all.y, all.z};
    }

private:
    static constexpr int kGroups = kWindowSamples / kWideLanes;
    static constexpr int kStepBits = 9, kSteps = 1 << kStepBits;  ///< Between two pixels.
    /// With a warp's vectors no longer than the first, no sample lies farther off than 16 bits hold.
    static constexpr float kLongestPx = 10;
    static constexpr int kFarthestPx = (1 << (15 - kStepBits)) - 1;

    /// Each holds x and y, in 16 bits.
    struct Patches {
        wide::Spilled centre, alongX, alongY, lowest, highest, strides;
    };
    using Turned = wide::FloatRegister[kWideLanes][kGroups];

    /// The second half of the pattern mirrors the first, and is taken in the order that shows it.
    static constexpr int sampleAt(int place) {
        return place < kWindowSamples / 2 ? place : kWindowSamples * 3 / 2 - 1 - place;
    }
    static wide::Spilled packed(const WideInt& x, const WideInt& y) {
        return wide::Spilled((x & 0xffff) | y << 16);
    }

    MAQUETTE_AVX2 static void turn(const WideFloat (&values)[kWindowSamples], Turned& turned) {
#pragma GCC unroll 8
        for (int quad = 0; quad < kWindowSamples / 4; ++quad) {
            const auto at = [&](int i) -> const wide::FloatRegister& {
                return values[sampleAt(4 * quad + i)].lanes;
            };
            wide::FloatRegister rows[] = {at(0), at(1), at(2), at(3)};
            wide::transpose(rows);
#pragma GCC unroll 4
            for (int lane = 0; lane < 4; ++lane)
                _mm256_storeu2_m128(reinterpret_cast<float*>(turned[lane + 4]) + 4 * quad,
                                    reinterpret_cast<float*>(turned[lane]) + 4 * quad, rows[lane]);
        }
    }

    MAQUETTE_AVX2 void sample(const LumaPair* origin, const Patches& patches, int lane, Vec4f& result) const {
        static constexpr auto kTwice = [] {
            constexpr WindowPattern kPattern;
            std::array<std::array<std::int16_t, kWindowSamples>, 2> table{};
            for (int i = 0; i < kWindowSamples; ++i) {
                table[0][i] = std::int16_t(kPattern.x[i / 2]);
                table[1][i] = std::int16_t(kPattern.y[i / 2]);
            }
            return table;
        }();
        const __m256i centre = _mm256_set1_epi32(patches.centre[lane]);
        __m256i at[kGroups];
#pragma GCC unroll 2
        for (int group = 0; group < kGroups / 2; ++group) {
            const auto* dx = reinterpret_cast<const __m256i*>(kTwice[0].data()) + group;
            const auto* dy = reinterpret_cast<const __m256i*>(kTwice[1].data()) + group;
            const __m256i away = _mm256_add_epi16(
                _mm256_mullo_epi16(_mm256_set1_epi32(patches.alongX[lane]), _mm256_loadu_si256(dx)),
                _mm256_mullo_epi16(_mm256_set1_epi32(patches.alongY[lane]), _mm256_loadu_si256(dy)));
            at[group] = _mm256_add_epi16(centre, away);
            at[group + kGroups / 2] = _mm256_sub_epi16(centre, away);
        }
        alignas(32) int index[kWindowSamples];
#pragma GCC unroll 4
        for (int group = 0; group < kGroups; ++group) {
            at[group] = _mm256_min_epi16(_mm256_max_epi16(at[group], _mm256_set1_epi32(patches.lowest[lane])),
                                         _mm256_set1_epi32(patches.highest[lane]));
            _mm256_store_si256(reinterpret_cast<__m256i*>(index) + group,
                               _mm256_madd_epi16(_mm256_srai_epi16(at[group], kStepBits),
                                                 _mm256_set1_epi32(patches.strides[lane])));
        }
        asm("" : "+m"(index));  // As in `wide::Spilled`.
        const __m256 middle = _mm256_set1_ps(mean[lane]);
        __m256 sum = _mm256_setzero_ps(), squares = sum, products = sum;
#pragma GCC unroll 4
        for (int group = 0; group < kGroups; ++group) {
            const __m256 value = greys(origin, index + kWideLanes * group, at[group]).lanes - middle;
            const __m256 weighted = value * weights_[lane][group];
            sum = group == 0 ? weighted : sum + weighted;
            squares = _mm256_fmadd_ps(weighted, value, squares);
            products = _mm256_fmadd_ps(centred_[lane][group], value, products);
        }
        const __m256 first = _mm256_unpacklo_ps(sum, squares) + _mm256_unpackhi_ps(sum, squares);
        const __m256 halves =
            _mm256_shuffle_ps(first, products, 0x44) + _mm256_shuffle_ps(first, products, 0xee);
        const __m128 totals = _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
        _mm_store_ps(&result.x, totals + _mm_insert_ps(totals, totals, 0xeb));  // Adds w to z.
    }

    /// Eight bilinear samples.
    MAQUETTE_AVX2 static WideFloat greys(const LumaPair* origin, const int* index, const __m256i& at) {
        constexpr int kOne = 0x7fff;
        const __m256 first = fourQuads(origin, index), second = fourQuads(origin, index + 2);
        const auto left = __m256i(_mm256_shuffle_ps(first, second, 0x88)),
                   right = __m256i(_mm256_shuffle_ps(first, second, 0xdd));
        const __m256i shares = _mm256_srli_epi16(_mm256_slli_epi16(at, 16 - kStepBits), 1);
        const __m256i twiceX = __m256i((laneNumbers() * 0x04040404 + 0x01000100).lanes);
        const __m256i twiceY = __m256i((laneNumbers() * 0x04040404 + 0x03020302).lanes);
        const __m256i rows = _mm256_add_epi16(
            left, _mm256_mulhrs_epi16(_mm256_sub_epi16(right, left), _mm256_shuffle_epi8(shares, twiceX)));
        const __m256i rowWeights = _mm256_shuffle_epi8(shares, twiceY) ^ _mm256_set1_epi32(kOne);
        return WideFloat(wide::FloatRegister(_mm256_cvtepi32_ps(_mm256_madd_epi16(rows, rowWeights)))) *
               (1 / (kLumaScale * kOne));
    }

    /// The 2×2 pixels at the indices 0, 1, 4 and 5.
    MAQUETTE_AVX2 static __m256 fourQuads(const LumaPair* origin, const int* index) {
        const auto at = [&](int i) { return reinterpret_cast<const double*>(origin + index[i]); };
        return __m256(
            _mm256_blend_pd(_mm256_blend_pd(_mm256_broadcast_sd(at(0)), _mm256_broadcast_sd(at(1)), 2),
                            _mm256_blend_pd(_mm256_broadcast_sd(at(4)), _mm256_broadcast_sd(at(5)), 8), 12));
    }

    Turned weights_, centred_;
};

struct WideMatching {
    using Pixels = EightPixels<2>;
    using Job = WideSweep;
    using Reference = WideWindow;
    using Dice = WideRandom;

    static WindowSumsOf<WideFloat> sums(const WideWindow& window, const WideSource& source,
                                        const WarpOf<WideFloat>& warp, const WideMask& wanted) {
        return window.sums(source.pairs, warp, wanted);
    }
};

}  // namespace maquette::stereo
#endif
