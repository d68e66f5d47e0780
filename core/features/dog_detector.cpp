#include "core/features/dog_kernels.h"
#include "core/features/screened.h"

namespace maquette {
namespace {

class DogDetector final : public Detector {
public:
    DogDetector(Backend& backend, ScaleSpace& space, float contrast)
        : backend_(backend), space_(space), contrast_(contrast) {}

    int levelCount() const override { return space_.view().octaveCount * kPerOctave; }
    Spread spread() const override { return Spread::OverImage; }

    void search(int level, CandidateSink sink) override {
        const int octave = level / kPerOctave;
        const DogOctave dog = differences(octave);
        searchPixels(backend_, dog.width, dog.height, FindDogPeaks::kBorder,
                     FindDogPeaks{space_.view(), octave, 1 + level % kPerOctave, dog, contrast_, sink});
    }

    DeviceImage<float> response(int level) override {
        const DogOctave dog = differences(level / kPerOctave);
        DeviceImage<float> result(backend_, dog.width, dog.height);
        forEachPixel(backend_, dog.width, dog.height,
                     DogResponse{dog, 1 + level % kPerOctave, result.view()});
        return result;
    }

private:
    static constexpr int kPerOctave = ScaleSpaceView::kLevelsPerDoubling;

    DogOctave differences(int octave) {
        space_.buildThrough(octave);
        const ImageView<float> first = space_.view().level(octave, 0);
        return {first.data, first.width, first.height};
    }

    Backend& backend_;
    ScaleSpace& space_;
    float contrast_;
};

}  // namespace

std::unique_ptr<Detector> makeDogDetector(Backend& backend, ScaleSpace& space,
                                          const FeatureOptions& options) {
    return std::make_unique<DogDetector>(backend, space, options.contrast);
}

}  // namespace maquette
