#include <cstring>

#include "core/base/launch.h"
#include "core/features/dog_kernels.h"

namespace maquette {
namespace {

class DogDetector final : public Detector {
public:
    DogDetector(Backend& backend, ScaleSpace& space, float contrast)
        : backend_(backend), space_(space), contrast_(contrast) {}

    int levelCount() const override { return space_.view().octaveCount * ScaleSpaceView::kLevelsPerDoubling; }

    void search(int level, CandidateSink sink) override {
        const FindDogPeaks kernel = prepare(level, sink);
        const DogOctave dog = kernel.differences();
        if (minOf(dog.width, dog.height) > 2 * FindDogPeaks::kBorder) runTuned(backend_, kernel);
    }

    DeviceImage<float> response(int level) override {
        const FindDogPeaks kernel = prepare(level, {});
        const DogOctave dog = kernel.differences();
        DeviceImage<float> result(backend_, dog.width, dog.height);
        forEachPixel(backend_, dog.width, dog.height, DogResponse{dog, kernel.level, result.view()});
        return result;
    }

private:
    FindDogPeaks prepare(int level, CandidateSink sink) {
        const int octave = level / ScaleSpaceView::kLevelsPerDoubling;
        space_.buildThrough(octave);
        return {space_.view(), octave, 1 + level % ScaleSpaceView::kLevelsPerDoubling, contrast_, sink};
    }

    Backend& backend_;
    ScaleSpace& space_;
    float contrast_;
};

}  // namespace

void FindDogPeaks::runOnCpu() const {
    const DogOctave dog = differences();
    const int count = dog.width - 2 * kBorder;
    parallelRanges(dog.height - 2 * kBorder, 32, [&](std::size_t begin, std::size_t end) {
        std::vector<char> flags(count);
        vectorised([&] {
            const DogOctave local = dog;
            const float threshold = contrast;
            char *const first = flags.data(), *const last = first + count;
            for (int y = int(begin) + kBorder; y < int(end) + kBorder; ++y) {
                const float* row = local.at(kBorder, y, level);
#pragma omp simd
                for (int x = 0; x < last - first; ++x) first[x] = char(mayPeak(local, row + x, threshold));
                for (char* hit = first;
                     (hit = static_cast<char*>(std::memchr(hit, 1, last - hit))) != nullptr; ++hit)
                    examine(int(hit - first) + kBorder, y);
            }
        });
    });
}

std::unique_ptr<Detector> makeDogDetector(Backend& backend, ScaleSpace& space,
                                          const FeatureOptions& options) {
    return std::make_unique<DogDetector>(backend, space, options.contrast);
}

}  // namespace maquette
