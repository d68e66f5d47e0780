#include "core/stereo/sweep.h"

#include "core/base/parallel.h"
#include "core/stereo/avx2_sampler.h"
#include "core/stereo/pixel_matcher.h"

namespace maquette::stereo {
namespace {

template <class Sampler>
void sweepRow(const Sweep& sweep, int y) {
    for (int x = sweep.firstColumn(y); x < sweep.camera.width; x += 2)
        PixelMatcher<Sampler>::update(sweep, x, y);
}

#if defined(__x86_64__)
MAQUETTE_AVX2 void sweepRowWithAvx2(const Sweep& sweep, int y) {
    sweepRow<Avx2Sampler>(sweep, y);
}
#endif

}  // namespace

void Sweep::runOnCpu() const {
    auto* row = sweepRow<PlainSampler>;
#if defined(__x86_64__)
    if (cpuHasAvx2()) row = sweepRowWithAvx2;
#endif
    parallelRanges(camera.height, 4, [&](std::size_t begin, std::size_t end) {
        for (std::size_t y = begin; y < end; ++y) row(*this, int(y));
    });
}

}  // namespace maquette::stereo
