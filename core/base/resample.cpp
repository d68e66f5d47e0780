#include "core/base/resample.h"

#include "core/base/launch.h"
#include "core/base/resample_kernels.h"

namespace maquette {
namespace {

template <class Source, class Target>
void resample(Backend& backend, ImageView<const Source> source, ImageView<Target> target) {
    if (source.width == target.width && source.height == target.height)
        forEachPixel(backend, target.width, target.height, ConvertPixels<Source, Target>{source, target});
    else
        forEachPixel(backend, target.width, target.height, ResizeByArea<Source, Target>{source, target});
}

}  // namespace

void resizeByArea(Backend& backend, ImageView<const Rgba8> source, ImageView<Rgba8> target) {
    resample(backend, source, target);
}

void resizeByArea(Backend& backend, ImageView<const float> source, ImageView<float> target) {
    resample(backend, source, target);
}

void toGrey(Backend& backend, ImageView<const Rgba8> source, ImageView<float> target) {
    resample(backend, source, target);
}

void toGrey(Backend& backend, ImageView<const Rgba8> source, ImageView<std::uint8_t> target) {
    resample(backend, source, target);
}

}  // namespace maquette
