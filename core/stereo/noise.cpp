#include "core/stereo/noise.h"

#include "core/base/buffer.h"
#include "core/base/launch.h"

namespace maquette::stereo {

float noiseOf(Backend& backend, ImageView<const Texel> texels) {
    constexpr float kPlainShare = 0.15f;  // A smaller bare part is not worth the risk of matching noise.
    Buffer<CountPlainBlocks::Sum> total(backend, 1);
    sumOver(backend, CountPlainBlocks::kCount, CountPlainBlocks{texels}, total.span());
    const CountPlainBlocks::Sum counts = total.downloadOne(0);
    int blocks = 0, bin = 0;
    for (int k = 0; k < CountPlainBlocks::kBins; ++k) blocks += counts[k];
    for (int plain = counts[0];
         bin + 1 < CountPlainBlocks::kBins && float(plain) <= kPlainShare * float(blocks);)
        plain += counts[++bin];
    return CountPlainBlocks::kLeast + CountPlainBlocks::kStep * float(bin);
}

}  // namespace maquette::stereo
