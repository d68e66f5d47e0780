#include "core/project/capture_levels.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/project/input_contents.h"
#include "core/project/photo_search.h"

namespace maquette {
namespace {

constexpr const char* kLevels = "levels";
constexpr double kFullRange = 65535;

/// Nothing for a photo of 8 bits.
std::optional<PhotoInfo> deepInfoOf(const Input& input) try {
    if (input.kind != "photos") return {};
    constexpr std::size_t kBitsInPng = 24;
    const std::string start = startOf(input.path, 64);
    const std::optional<PhotoFormat> format = photoFormatOf(start);
    const bool isDeepPng = format == PhotoFormat::Png && start.size() > kBitsInPng && start[kBitsInPng] == 16;
    if (format != PhotoFormat::Tiff && format != PhotoFormat::Raw && !isDeepPng) return {};
    PhotoInfo info = readPhotoInfo(input.path);
    return info.bitsPerChannel >= 16 ? std::optional(std::move(info)) : std::nullopt;
} catch (const Error&) {
    return {};  // The stage that needs the file reports it, with the cause.
}

/// What some photos, spread evenly over the capture, use between them.
std::optional<Levels> spanOf(const std::vector<Input*>& photos, const PhotoInfo& info) {
    constexpr double kPixelsToRead = 1.5e8;
    constexpr std::size_t kFewestRead = 5, kMostRead = 200;
    const auto affordable = std::size_t(kPixelsToRead / info.width / info.height);
    std::vector<std::optional<Levels>> measured(
        minOf(photos.size(), std::clamp(affordable, kFewestRead, kMostRead)));
    parallelFor(measured.size(), [&](std::size_t i) {
        const Input& photo = *photos[i * (photos.size() - 1) / maxOf<std::size_t>(measured.size() - 1, 1)];
        try {
            measured[i] = measureLevels(readFile(photo.path), photo.name);
        } catch (const Error&) {
            // As above.
        }
    });
    std::optional<Levels> span;
    for (const std::optional<Levels>& one : measured)
        if (one) span = span ? Levels{minOf(span->black, one->black), maxOf(span->white, one->white)} : *one;
    return span;
}

/// Unset for photos that are right as they are.
Levels levelsFor(Levels span, const PhotoInfo& info) {
    // 14 bits in 16 use this share, while a dark photo, with its curve, uses more.
    constexpr double kNarrowShare = 0.25;
    constexpr double kMostRawGain = 8;
    if (info.format == PhotoFormat::Raw) return {0, maxOf(span.white, kFullRange / kMostRawGain)};
    if (info.channels > 2) span.black = 0;  // Or hues would change.
    return info.bitsPerChannel > 16 || span.white - span.black <= kNarrowShare * kFullRange ? span : Levels{};
}

}  // namespace

Levels levelsOf(const Input& input) {
    const auto fact = input.facts.find(kLevels);
    const auto numbers = fact == input.facts.end() ? std::nullopt : parseNumbers(fact->second);
    return numbers && numbers->size() == 2 ? Levels{numbers->front(), numbers->back()} : Levels{};
}

void measureCaptureLevels(std::vector<Input>& inputs) {
    std::vector<std::optional<PhotoInfo>> infos(inputs.size());
    parallelFor(inputs.size(), [&](std::size_t i) { infos[i] = deepInfoOf(inputs[i]); });
    std::map<std::string, std::pair<PhotoInfo, std::vector<Input*>>> cameras;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (!infos[i]) continue;
        const PhotoInfo& info = *infos[i];
        const std::string camera = fmt::format("{} {} {} {} {}", info.format == PhotoFormat::Raw,
                                               info.channels, info.bitsPerChannel, info.make, info.model);
        cameras.try_emplace(camera, info, std::vector<Input*>()).first->second.second.push_back(&inputs[i]);
    }
    for (const auto& [camera, entry] : cameras) {
        const auto& [info, photos] = entry;
        const std::optional<Levels> span = spanOf(photos, info);
        if (const Levels levels = span ? levelsFor(*span, info) : Levels{}; levels.areSet())
            for (Input* photo : photos)
                photo->facts[kLevels] = fmt::format("{},{}", levels.black, levels.white);
    }
}

void adoptLevels(std::vector<Input>& found, const std::vector<Input>& known) {
    std::map<std::string, const Input*> kinds;
    for (const Input& input : known)
        if (input.facts.contains(kLevels)) kinds.try_emplace(input.facts.at(kLevels), &input);
    bool hasChanged = false;
    for (Input& input : found) {
        const Levels own = levelsOf(input);
        if (!own.areSet() || kinds.contains(input.facts.at(kLevels))) continue;
        for (const auto& [text, other] : kinds) {
            const Levels theirs = levelsOf(*other);
            const double middle = (own.black + own.white) / 2;
            if (extensionOf(other->path) != extensionOf(input.path) ||
                (!isNamedLikeRaw(input.path) && (middle < theirs.black || middle > theirs.white)))
                continue;
            input.facts[kLevels] = text;
            input.stamp.clear();
            hasChanged = true;
            break;
        }
    }
    if (hasChanged) refreshHashes(found);
}

}  // namespace maquette
