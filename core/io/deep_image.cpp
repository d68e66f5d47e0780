// Photos with more than 8 bits, between levels that the caller chooses.
#include <algorithm>

#include "core/io/image_codec.h"

namespace maquette {
namespace {

/// False for a photo of 8 bits, or of a rare layout.
bool visitSamples(const EncodedImage& file, const PhotoInfo& info, const SampleVisit& visit) {
    if (info.bitsPerChannel < 16) return false;
    switch (info.format) {
    case PhotoFormat::Png: visitPngSamples(file, visit); return true;
    case PhotoFormat::Tiff: return visitTiffSamples(file, visit);
    case PhotoFormat::Raw: visitRawSamples(file, visit); return true;
    default: return false;
    }
}

}  // namespace

std::optional<Levels> measureLevels(std::string_view bytes, const std::string& name) {
    // At each end: dead pixels, glints and small hot spots.
    constexpr double kStrayShare = 0.002;
    constexpr std::int64_t kEnoughPixels = 500'000;
    const PhotoInfo info = parsePhotoInfo(bytes, name);
    const std::int64_t step = (std::int64_t{info.width} * info.height / kEnoughPixels) | 1;
    std::vector<float> values;
    std::int64_t count = 0;
    const bool isDeep = visitSamples({bytes, name}, info, [&](const SampleRun& run) {
        for (int i = 0; i < run.count; ++i) {
            if (count++ % step != 0) continue;
            const Vec3f color = run.colorAt(i);
            if (const float value = std::max({color.x, color.y, color.z}); std::isfinite(value))
                values.push_back(value);
        }
    });
    if (!isDeep || values.empty()) return {};
    std::ranges::sort(values);
    const auto strays = std::size_t(kStrayShare * double(values.size()));
    return Levels{values[strays], values[values.size() - 1 - strays]};
}

std::optional<Image<Rgba8>> decodeStretched(const EncodedImage& file, const PhotoInfo& info) {
    const double gain = 255 / (file.levels.white - file.levels.black);
    const auto shown = [&](float sample) {
        const double level = (sample - file.levels.black) * gain;
        return std::uint8_t(level > 0 ? std::min(level + 0.5, 255.0) : 0);
    };
    Image<Rgba8> image(info.width, info.height);
    const bool isDeep = visitSamples(file, info, [&](const SampleRun& run) {
        for (int i = 0; i < run.count; ++i) {
            const Vec3f color = run.colorAt(i);
            image(run.x + i, run.y) = {shown(color.x), shown(color.y), shown(color.z),
                                       std::uint8_t(run.isOpaqueAt(i) ? 255 : 0)};
        }
    });
    return isDeep ? std::optional(std::move(image)) : std::nullopt;
}

}  // namespace maquette
