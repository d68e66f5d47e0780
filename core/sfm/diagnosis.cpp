#include "core/sfm/diagnosis.h"

#include <fmt/core.h>

#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/sfm/registration.h"

namespace maquette::sfm {
namespace {

/// A photo with this many times fewer keypoints than is usual is blamed for that.
constexpr std::size_t kFarFewerKeypoints = 4;
/// EXIF's focal length is some percent off in any case. Only a factor beyond this is worth a warning.
constexpr double kFocalMismatch = 1.15;

std::size_t sizeOf(const PhotoPair* pair) {
    return pair != nullptr ? pair->inliers.size() : 0;
}

/// For each photo, its largest pair with a placed one; null if there is none.
std::vector<const PhotoPair*> linksTo(const Scene& scene, const SfmInput& input) {
    std::vector<const PhotoPair*> best(input.photos.size());
    for (const PhotoPair& pair : input.pairs)
        for (const int photo : {pair.first, pair.second})
            if (scene.photos[pair.first + pair.second - photo].placed && sizeOf(&pair) > sizeOf(best[photo]))
                best[photo] = &pair;
    return best;
}

/// `link` is its entry of `linksTo`.
std::string reasonFor(int photo, const PhotoPair* link, std::size_t usualKeypoints,
                      const std::vector<Scene>& parts, const SfmInput& input, const SfmOptions& options) {
    const Scene& scene = parts.front();
    for (const Scene& part : parts) {
        if (!part.photos[photo].placed) continue;
        return fmt::format(
            "It belongs to a group of {} that does not connect with the largest. Add photos that overlap "
            "both groups.",
            counted(part.placedCount(), "photo"));
    }
    if (kFarFewerKeypoints * input.photos[photo].keypoints.size() < usualKeypoints) {
        return fmt::format(
            "It has only {}, so it may be blurred, dark or bare. Take it again, sharp and well lit.",
            counted(input.photos[photo].keypoints.size(), "keypoint"));
    }
    if (link == nullptr) {
        return "It matches none of the placed photos, so it may be blurred or show something else. Take it "
               "again, or add photos that lead up to it.";
    }
    const std::string& neighbour = input.photos[link->first == photo ? link->second : link->first].name;
    if (landmarkCount(scene, photo) < options.minInliers) {
        return fmt::format(
            "It matches {}, but too little of it is seen by two other photos. Add photos between the two.",
            neighbour);
    }
    return fmt::format(
        "Its matches, mostly with {}, do not agree on one place: things may have moved, or look alike. Add "
        "photos between the two.",
        neighbour);
}

Warning splitWarning(const Scene& largest, const Scene& part, const SfmInput& input,
                     const std::vector<const PhotoPair*>& links) {
    std::vector<std::string> names;
    const PhotoPair* link = nullptr;
    for (int photo = 0; photo < int(input.photos.size()); ++photo) {
        if (!part.photos[photo].placed || largest.photos[photo].placed) continue;
        names.push_back(input.photos[photo].name);
        if (sizeOf(links[photo]) > sizeOf(link)) link = links[photo];
    }
    const std::string remedy =
        link == nullptr
            ? "They share nothing with it. Add photos that overlap both, or give them a project of their own."
            : fmt::format("The break is between {} and {}. Add photos between those two.",
                          input.photos[link->first].name, input.photos[link->second].name);
    return {"split",
            fmt::format("A group of {} ({} to {}) does not connect with the group of {} that is used. {}",
                        counted(names.size(), "photo"), names.front(), names.back(), largest.placedCount(),
                        remedy)};
}

void warnOfFocalLengths(const Scene& scene, const SfmInput& input, std::vector<Warning>& warnings) {
    std::vector<bool> seen(scene.lenses.size());
    for (std::size_t photo = 0; photo < scene.photos.size(); ++photo) {
        const int lens = scene.photos[photo].lens;
        if (!scene.photos[photo].placed || seen[lens] || scene.guesses[lens].trust != LensTrust::Exif)
            continue;
        seen[lens] = true;
        const double claimed = scene.guesses[lens].lens.fx, found = scene.lenses[lens].fx;
        if (std::abs(std::log(found / claimed)) < std::log(kFocalMismatch)) continue;
        warnings.push_back(
            {"focal_mismatch",
             fmt::format("The EXIF of {} gives a focal length of {:.0f} pixels, but the photos "
                         "show {:.0f}, which is used. They may have been cropped.",
                         input.photos[photo].name, claimed, found)});
    }
}

}  // namespace

SfmResult resultOf(const std::vector<Scene>& parts, const SfmInput& input, const SfmOptions& options) {
    const Scene& largest = parts.front();
    SfmResult result{.model = sparseModelOf(largest, input)};
    const std::vector<const PhotoPair*> links = linksTo(largest, input);
    const std::size_t usualKeypoints =
        quantile(input.photos, 0.5, [](const SfmPhoto& photo) { return photo.keypoints.size(); });
    for (int photo = 0; photo < int(input.photos.size()); ++photo)
        result.reasons.push_back(largest.photos[photo].placed
                                     ? ""
                                     : reasonFor(photo, links[photo], usualKeypoints, parts, input, options));
    for (std::size_t i = 1; i < parts.size(); ++i) {
        if (parts[i].placedOutside(largest) < 2) continue;
        result.otherParts.push_back(sparseModelOf(parts[i], input));
        result.warnings.push_back(splitWarning(largest, parts[i], input, links));
    }
    warnOfFocalLengths(largest, input, result.warnings);
    return result;
}

void refuse(const SfmInput& input, bool lacksBaseline) {
    const std::string subject = counted(input.photos.size(), "photo");
    if (lacksBaseline) {
        throw Error({.code = "no_baseline",
                     .subject = subject,
                     .cause = "they were taken from one spot, so they show no depth",
                     .remedy = "Take a step sideways between photos instead of turning on the spot.",
                     .fault = Fault::Job});
    }
    throw Error(
        {.code = "no_overlap",
         .subject = subject,
         .cause = "no two of them have enough in common",
         .remedy = "Take sharp photos of a still scene, each sharing two thirds of its view with the last.",
         .fault = Fault::Job});
}

}  // namespace maquette::sfm
