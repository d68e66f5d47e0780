#pragma once

#if defined(__x86_64__)
#include <immintrin.h>

#include "core/stereo/window.h"

namespace maquette::stereo {

/// `PlainSampler` for eight samples at a time.
struct Avx2Sampler {
    MAQUETTE_AVX2 static WindowSums sums(const Window& window, const ImageView<const LumaPair>& source,
                                         const Warp& warp) {
        Positions at;
        locate(source, warp, at);
        const __m256 mean = _mm256_set1_ps(window.mean), scale = _mm256_set1_ps(1 / (kLumaScale * kSteps));
        __m256 sum = _mm256_setzero_ps(), squares = sum, products = sum;
        MAQUETTE_UNROLL_ALWAYS
        for (int group = 0; group < kGroups; ++group) {
            const int* index = at.index + 8 * group;
            const __m256 first =
                _mm256_set_m128(twoQuads(source.data, index + 4), twoQuads(source.data, index));
            const __m256 second =
                _mm256_set_m128(twoQuads(source.data, index + 6), twoQuads(source.data, index + 2));
            const __m256 left = blendRows(_mm256_shuffle_ps(first, second, 0x88), at.rowWeights[group]);
            const __m256 right = blendRows(_mm256_shuffle_ps(first, second, 0xdd), at.rowWeights[group]);
            const __m256 value =
                _mm256_fmsub_ps(_mm256_fmadd_ps(at.across[group], right - left, left), scale, mean);
            const __m256 weighted = value * _mm256_load_ps(window.weights + 8 * group);
            sum += weighted;
            squares = _mm256_fmadd_ps(weighted, value, squares);
            products = _mm256_fmadd_ps(_mm256_load_ps(window.centred + 8 * group), value, products);
        }
        const __m256 halves =
            _mm256_hadd_ps(_mm256_hadd_ps(sum, squares), _mm256_hadd_ps(products, products));
        const __m128 totals = _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
        return {totals[0], totals[1], totals[2]};
    }

private:
    static constexpr int kGroups = kWindowSamples / 8;
    static constexpr int kStepBits = 10, kSteps = 1 << kStepBits;  ///< Between two rows.

    struct Positions {
        alignas(32) int index[kWindowSamples];
        __m256i rowWeights[kGroups];  ///< Two 16-bit weights, laid out like a `LumaPair`.
        __m256 across[kGroups];
    };

    MAQUETTE_AVX2 static __m256 offsets(const int* values) {
        return _mm256_setr_ps(float(values[0]), float(values[1]), float(values[2]), float(values[3]),
                              float(values[4]), float(values[5]), float(values[6]), float(values[7]));
    }

    MAQUETTE_AVX2 static void locate(const ImageView<const LumaPair>& source, const Warp& warp,
                                     Positions& at) {
        static constexpr WindowPattern kPattern;
        const __m256 zero = _mm256_setzero_ps();
        const __m256 lastU = _mm256_set1_ps(float(source.width) - 1.01f);
        const __m256 lastV = _mm256_set1_ps((float(source.height) - 1.01f) * kSteps);
        MAQUETTE_UNROLL_ALWAYS
        for (int group = 0; group < kGroups; ++group) {
            const __m256 dx = offsets(kPattern.x + 8 * group), dy = offsets(kPattern.y + 8 * group);
            const __m256 u = warp.centre.x + dx * warp.alongX.x + dy * warp.alongY.x;
            const __m256 v =
                warp.centre.y * kSteps + dx * (warp.alongX.y * kSteps) + dy * (warp.alongY.y * kSteps);
            const __m256 insideU = _mm256_min_ps(_mm256_max_ps(u, zero), lastU);
            const __m256i column = _mm256_cvttps_epi32(insideU);
            const __m256i steps = _mm256_cvtps_epi32(_mm256_min_ps(_mm256_max_ps(v, zero), lastV));
            const __m256i down = _mm256_and_si256(steps, _mm256_set1_epi32(kSteps - 1));
            const __m256i rowStart = _mm256_madd_epi16(_mm256_srli_epi32(steps, kStepBits),
                                                       _mm256_set1_epi32(int(source.rowPitch)));
            _mm256_store_si256(reinterpret_cast<__m256i*>(at.index + 8 * group),
                               _mm256_add_epi32(rowStart, column));
            at.rowWeights[group] = _mm256_or_si256(_mm256_slli_epi32(down, 16),
                                                   _mm256_sub_epi32(_mm256_set1_epi32(kSteps), down));
            at.across[group] = insideU - _mm256_cvtepi32_ps(column);
        }
        // Reading the indices back from memory is cheaper than the extractions that the compiler prefers.
        asm("" : "+m"(at.index));
    }

    /// Plain loads beat gather instructions on AMD's processors, and on Intel's with current microcode.
    MAQUETTE_AVX2 static __m128 twoQuads(const LumaPair* pairs, const int* index) {
        const __m128i low = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(pairs + index[0]));
        return _mm_loadh_pi(_mm_castsi128_ps(low), reinterpret_cast<const __m64*>(pairs + index[1]));
    }

    MAQUETTE_AVX2 static __m256 blendRows(__m256 pairs, __m256i weights) {
        return _mm256_cvtepi32_ps(_mm256_madd_epi16(_mm256_castps_si256(pairs), weights));
    }
};

}  // namespace maquette::stereo
#endif
