#include "core/stereo/sweep.h"

#include "core/stereo/wide_matching.h"

namespace maquette::stereo {

void Sweep::runOnCpu() const {
    constexpr std::size_t kRowsPerTask = 4;
#if defined(__x86_64__)
    if (cpuHasAvx2()) {
        return parallelRanges(camera.height, kRowsPerTask, [&](std::size_t begin, std::size_t end) {
            detail::callWithAvx2([&] {
                const WideSweep job(*this);
                for (int y = int(begin); y < int(end); ++y)
                    for (int x = firstColumn(y); x < camera.width; x += 2 * kWideLanes)
                        PixelMatcher<WideMatching>::update(job, {x, y});
            });
        });
    }
#endif
    parallelRanges(camera.height, kRowsPerTask, [&](std::size_t begin, std::size_t end) {
        for (int y = int(begin); y < int(end); ++y)
            for (int x = firstColumn(y); x < camera.width; x += 2)
                PixelMatcher<OnePixelMatching<PlainSampler>>::update(*this, {x, y});
    });
}

}  // namespace maquette::stereo
