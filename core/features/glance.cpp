#include "core/features/glance.h"

namespace maquette {

Glance glanceAt(const Image<Rgba8>& photo) {
    constexpr int kLongSide = 384, kSamples = 4;
    const double scale = minOf(1.0, double(kLongSide) / maxOf(photo.width, photo.height));
    Glance glance(maxOf(1, int(photo.width * scale)), maxOf(1, int(photo.height * scale)));
    const auto placeOf = [](int sample, int cells, int side) {
        return int((sample + 0.5) * side / (cells * kSamples));
    };
    std::vector<int> columns(std::size_t(glance.width) * kSamples), sums(glance.width);
    for (int i = 0; i < int(columns.size()); ++i) columns[i] = placeOf(i, glance.width, photo.width);
    for (int y = 0; y < glance.height; ++y) {
        std::fill(sums.begin(), sums.end(), 0);
        for (int sample = y * kSamples; sample < (y + 1) * kSamples; ++sample) {
            const Rgba8* const row = &photo(0, placeOf(sample, glance.height, photo.height));
            for (int i = 0; i < int(columns.size()); ++i) sums[i / kSamples] += row[columns[i]].g;
        }
        for (int x = 0; x < glance.width; ++x) glance(x, y) = std::uint8_t(sums[x] / square(kSamples));
    }
    return glance;
}

bool looksSpherical(const Image<Rgba8>& photo) {
    // Across the seam, columns differ about as much as neighbours do, and far less than any two others.
    constexpr int kMostOfNeighbours = 3, kLeastContrast = 4;
    if (photo.width != 2 * photo.height || photo.width < 16) return false;
    const auto difference = [&](int a, int b) {
        long sum = 0;
        for (int y = 0; y < photo.height; ++y) sum += std::abs(photo(a, y).g - photo(b, y).g);
        return sum;
    };
    const int last = photo.width - 1;
    const long seam = difference(last, 0), neighbours = (difference(0, 1) + difference(last - 1, last)) / 2;
    return seam <= kMostOfNeighbours * neighbours + photo.height &&
           kLeastContrast * seam <
               minOf(difference(0, photo.width / 4), difference(last, last - photo.width / 4));
}

}  // namespace maquette
