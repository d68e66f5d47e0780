#include "core/stereo/guess.h"

#include "core/base/launch.h"
#include "core/stereo/guess_kernels.h"

namespace maquette {

void guessPlanes(Backend& backend, const StereoPhoto& photo, StereoMap& map) {
    constexpr int kLongestSide = 280;  // Noise is averaged away, and a ray across it is short.
    constexpr int kRounds = 8;         // Each carries a plane two cells farther over its colour.
    const int level = photo.levelWithin(kLongestSide), shrink = 1 << level;
    const ImageView<const stereo::Texel> texels = photo.levels[level].texels.view();
    const int width = texels.width, height = texels.height;

    DeviceImage<stereo::Anchor> anchors(backend, width, height);
    DeviceImage<stereo::Guess> fitted(backend, width, height), agreed(backend, width, height);
    forEachPixel(backend, width, height, stereo::PlaceAnchors{map.stereoView(), shrink, anchors.view()});
    forEachPixel(backend, width, height,
                 stereo::FitGuesses{photo.levels[level].camera, texels, anchors.view(), agreed.view()});
    forEachPixel(backend, width, height,
                 stereo::DropLoneGuesses{texels, anchors.view(), agreed.view(), fitted.view()});
    for (int round = 0; round < kRounds; ++round) {
        forEachPixel(backend, width, height,
                     stereo::AgreeOnGuesses{texels, anchors.view(), fitted.view(), agreed.view()});
        std::swap(fitted, agreed);
    }
    forEachPixel(backend, map.camera.width, map.camera.height,
                 stereo::WriteGuesses{map.camera, photo.levels[0].texels.view(), texels, fitted.view(),
                                      shrink, map.depth.view(), map.details.view()});
}

}  // namespace maquette
