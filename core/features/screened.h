#pragma once

#include <cstring>

#include "core/base/launch.h"

namespace maquette {

/// Runs a search that few pixels survive, in two parts that each back end schedules well:
/// `search.passes(x, y)` is cheap and free of branches, and `search.examine(x, y)` is called where it holds.
template <class Search>
struct Screened {
    Search search;
    int width, height, border;

    void runOnCpu() const {
        parallelRanges(height - 2 * border, 32, [&](std::size_t begin, std::size_t end) {
            std::vector<char> flags(width);
            vectorised([&] {
                const Screened local = *this;  // A copy cannot alias the flags.
                for (int y = int(begin); y < int(end); ++y) local.searchRow(y + border, flags.data());
            });
        });
    }

    void searchRow(int y, char* flags) const {
        const int end = width - border;
#ifndef __CUDACC__
#pragma omp simd
#endif
        for (int x = border; x < end; ++x) flags[x] = char(search.passes(x, y));
        for (int x = border; x < end; ++x) {
            const auto* hit = static_cast<const char*>(std::memchr(flags + x, 1, end - x));
            if (hit == nullptr) return;
            x = int(hit - flags);
            search.examine(x, y);
        }
    }
};

/// Searches all pixels but the outermost `border`.
template <class Search>
void searchPixels(Backend& backend, int width, int height, int border, const Search& search) {
    if (minOf(width, height) > 2 * border) runTuned(backend, Screened<Search>{search, width, height, border});
}

}  // namespace maquette
