#include "core/features/mirror.h"

#include <array>

#include "core/features/sift_kernel.h"

namespace maquette {

Features mirrored(Backend& backend, const Features& features) {
    using Sift = DescribeSift;
    Features result{features.width, features.height, features.keypoints, features.colors,
                    features.descriptorBits};
    for (Keypoint& keypoint : result.keypoints) {
        keypoint.position.x = float(features.width) - keypoint.position.x;
        keypoint.angle = float(kPi) - keypoint.angle;
    }
    // A patch still points along its keypoint, so its rows swap, and its gradients turn the other way.
    constexpr int kWordsOfARung = Sift::kValues / 32;
    static_assert(Sift::kCells * Sift::kBins == 32, "a row of cells is a word, and a cell a byte");
    std::array<std::uint32_t, 256> turned{};
    for (std::uint32_t cell = 0; cell < turned.size(); ++cell)
        for (int bin = 0; bin < Sift::kBins; ++bin)
            turned[cell] |= (cell >> bin & 1) << (Sift::kBins - bin) % Sift::kBins;
    const std::vector<std::uint32_t> words = features.descriptors.download();
    std::vector<std::uint32_t> swapped(words.size());
    for (std::size_t word = 0; word < words.size(); ++word)
        for (int shift = 0; shift < 32; shift += Sift::kBins)
            swapped[word ^ (kWordsOfARung - 1)] |= turned[words[word] >> shift & 255] << shift;
    result.descriptors = {backend, swapped};
    return result;
}

}  // namespace maquette
