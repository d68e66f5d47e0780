#include "core/pipeline/stages/recording_setup.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/statistics.h"
#include "core/io/image_file.h"
#include "core/io/intrinsics.h"
#include "core/pipeline/photos/frame_reader.h"
#include "core/project/input_contents.h"
#include "core/project/phones.h"
#include "core/sfm/given_intrinsics.h"
#include "core/tracking/color_registration.h"
#include "core/tracking/frame.h"

namespace maquette {
namespace {

using Samples = std::vector<std::shared_ptr<const tracking::FrameImages>>;

constexpr int kSampleFrames = 8;
constexpr int kSmallestSide = 16;

/// What a layout's recordings usually have, at 640×480.
struct Habits {
    const char* owner;
    float focalPx, unitsPerMetre;
};

Habits habitsOf(const Input& input) {
    if (isPhoneFrame(input)) return {"a phone", 480, 1000};
    const std::string layout = input.facts.contains("layout") ? input.facts.at("layout") : "";
    if (layout == "tum") return {"TUM's layout", 525, 5000};
    if (layout == "7-scenes") return {"the layout of 7-Scenes", 585, 1000};
    return {"a Kinect-like camera", 525, 1000};
}

/// 0 if the image is blank.
float medianValue(const Image<std::uint16_t>& depth) {
    std::vector<std::uint16_t> values;
    for (std::size_t i = 0; i < depth.pixels.size(); i += 7)
        if (depth.pixels[i] != 0 && depth.pixels[i] != tracking::kNoDepth) values.push_back(depth.pixels[i]);
    return median(std::move(values));
}

[[noreturn]] void refuseWithoutDepths(const std::string& remedy) {
    throw Error(
        {.code = "no_depth", .subject = "The recording", .cause = "no frame has depths", .remedy = remedy});
}

/// Frames from all over the recording that have depths and share the commonest size.
Samples sampleFrames(const std::vector<Photo>& frames, float floatScale) {
    const int count = int(frames.size()), stride = maxOf(ceilDiv(count, kSampleFrames), 1);
    std::string problem;
    Samples samples;
    for (int offset = 0; offset < stride && samples.empty(); ++offset) {
        std::vector<int> chosen;
        for (int frame = offset; frame < count; frame += stride) chosen.push_back(frame);
        FrameReader reader(frames, {}, FrameReader::Unreached::IsProblem, chosen, floatScale);
        for (const int frame : chosen) {
            const auto images = reader.read(frame);
            if (minOf(images->depth.width, images->depth.height) >= kSmallestSide &&
                medianValue(images->depth) > 0)
                samples.push_back(images);
            problem =
                images->problem.empty() ? "They are blank or tiny; record them again." : images->problem;
        }
    }
    if (samples.empty()) refuseWithoutDepths(problem);
    std::map<std::pair<int, int>, Samples> bySize;
    for (const auto& images : samples) bySize[{images->depth.width, images->depth.height}].push_back(images);
    return std::max_element(bySize.begin(), bySize.end(),
                            [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); })
        ->second;
}

/// Of the files, which may be larger than what is decoded; 0 without colour.
Vec2i colorSizeOf(const std::vector<Photo>& frames) {
    for (const Photo& frame : frames) {
        try {
            if (colorOf(frame).path.empty()) continue;
            const PhotoInfo info = parsePhotoInfo(readColorFile(frame), frame.name);
            return {info.width, info.height};
        } catch (const Error&) {
            // Tracking reports the frames that cannot be reached, or whose colour cannot be read.
        }
    }
    return {};
}

/// Intrinsics that state no size belong to the images whose centre is nearer to theirs, or to a whole
/// multiple or part of those.
Pinhole fittedTo(Pinhole camera, Vec2i depthSize, Vec2i colorSize, std::vector<Warning>& warnings) {
    if (camera.width <= 0 || camera.height <= 0) {
        const auto gap = [&](Vec2i size) { return norm(size.as<float>() / 2 - Vec2f{camera.cx, camera.cy}); };
        const Vec2i size = colorSize.x > 0 && gap(colorSize) < gap(depthSize) ? colorSize : depthSize;
        camera.width = size.x;
        camera.height = size.y;
        if (const auto other = otherImageSizeOf(camera)) {
            if (!other->isWhole) throw otherImageSizeError(camera, *other, "The recording");
            const auto factor = float(other->factor);
            warnings.push_back(
                {"rescaled_intrinsics",
                 fmt::format("By their principal point, {:g},{:g}, the intrinsics belong to images of "
                             "{:g}×{:g} pixels, so they were rescaled to the recording's {}×{}.",
                             camera.cx, camera.cy, factor * float(size.x), factor * float(size.y), size.x,
                             size.y)});
            camera = {camera.fx / factor,
                      camera.fy / factor,
                      camera.cx / factor,
                      camera.cy / factor,
                      size.x,
                      size.y};
        }
    }
    return camera.resized(depthSize.x, depthSize.y);
}

/// A phone's lens changes a little as it focuses; this is the middle one. Where no size is stated it is the
/// photos', or without those a whole or half multiple of the depths'.
Pinhole usualPhoneLens(const std::vector<Photo>& frames, Vec2i depthSize, Vec2i colorSize) {
    std::vector<Pinhole> lenses;
    for (const Photo& frame : frames)
        if (const Pinhole lens = phoneLensOf(*frame.input); lens.fx > 0) lenses.push_back(lens);
    if (lenses.empty() || depthSize.x <= 0) return {0, 0};
    std::ranges::stable_sort(lenses, {}, &Pinhole::fx);
    Pinhole lens = lenses[lenses.size() / 2];
    if (lens.width > 0 && lens.height > 0) return lens;
    constexpr float kMostOffCentre = 0.1f;
    const float factor = maxOf(std::round(4 * lens.cx / float(depthSize.x)) / 2, 0.5f);
    const bool isOfPhotos = std::abs(float(colorSize.x) - 2 * lens.cx) < kMostOffCentre * 2 * lens.cx;
    const Vec2i size = isOfPhotos ? colorSize : (depthSize.as<float>() * factor).as<int>();
    return {lens.fx, lens.fy, lens.cx, lens.cy, size.x, size.y};
}

/// The median of the first depth image that can be read, if that has floats.
std::optional<float> typicalFloat(const std::vector<Photo>& frames) {
    for (const Photo& frame : frames) {
        try {
            std::optional<Image<float>> depth = decodeFloatDepth(readInput(*frame.input).at(""), frame.name);
            if (!depth) return {};
            std::erase_if(depth->pixels, [](float value) { return !(value > 0 && std::isfinite(value)); });
            if (!depth->pixels.empty()) return median(std::move(depth->pixels));
        } catch (const Error&) {
            // Tracking reports the frames that cannot be read.
        }
    }
    return {};
}

/// Floats are metres, unless the recording or the user says otherwise, or no camera could see that far.
float floatScaleOf(float typicalValue, float givenUnitsPerMetre, std::vector<Warning>& warnings) {
    constexpr float kFarthestM = 50;
    if (givenUnitsPerMetre > 0) return kStepsPerMetre / givenUnitsPerMetre;
    if (typicalValue < kFarthestM) return kStepsPerMetre;
    warnings.push_back(
        {"assumed_units", fmt::format("The depths are floats of about {:.0f}, so they are taken for "
                                      "millimetres. If you know better, set rgbd.depth_scale.",
                                      typicalValue)});
    return kStepsPerMetre / 1000;
}

IntrinsicsFile givenIntrinsics(const Input& input, const std::vector<double>& set) {
    IntrinsicsFile file{.camera = {0, 0}};
    try {
        if (input.companions.contains("intrinsics")) file = readIntrinsics(input.companions.at("intrinsics"));
    } catch (const Error&) {
        if (set.empty()) throw;
    }
    if (!set.empty()) file.camera = {float(set[0]), float(set[1]), float(set[2]), float(set[3])};
    return file;
}

/// Depth cameras work at arm's length and across a room. Closer is believed unless a usual scale explains it.
void doubtScale(float medianValue, float unitsPerMetre, std::vector<Warning>& warnings) {
    constexpr float kClosestM = 0.15f, kArmsLengthM = 0.45f, kAcrossARoomM = 4;
    const auto isUsual = [&](float scale) {
        return medianValue >= kArmsLengthM * scale && medianValue <= kAcrossARoomM * scale;
    };
    const float depthM = medianValue / unitsPerMetre;
    if (isUsual(unitsPerMetre) || (depthM >= kClosestM && depthM < 1 && !isUsual(1000) && !isUsual(5000)))
        return;
    float better = medianValue > 4000 ? 10'000 : 1;
    for (const float scale : {10.0f, 100.0f, 10'000.0f, 5000.0f, 1000.0f})
        if (isUsual(scale)) better = scale;
    if (better == unitsPerMetre) return;
    warnings.push_back(
        {"depth_scale",
         fmt::format("At {:g} units per metre the scene is typically {:.3g} m away, which is unlikely "
                     "for a depth camera. Try rgbd.depth_scale={:g}, which makes it {:.3g} m.",
                     unitsPerMetre, depthM, better, medianValue / better)});
}

}  // namespace

std::vector<Setting> RecordingOptions::settings() {
    return {
        camera.settings().front(),
        realSetting(
            "rgbd.depth_scale", unitsPerMetre, 0, 1e6,
            "The depth images' units per metre; 0 takes the recording's own, or its layout's usual one."),
        realSetting(
            "rgbd.voxel_size", voxelSizeM, 0, 1,
            "The side of a voxel in metres; 0 takes 1 cm, or less for close scenes and more for far ones."),
        realSetting("rgbd.max_depth", maxDepthM, 0, 1000,
                    "Depths beyond this many metres are ignored; 0 takes 6 m, or less for close scenes and "
                    "more for far ones."),
        flagSetting("rgbd.register_color", registerColor,
                    "Find where the colour camera sits, if the colours do not lie on the depths.")};
}

void checkIntrinsics(const std::vector<Photo>& frames, const RecordingOptions& options, Vec2i depthSize,
                     std::vector<Warning>& warnings) {
    const Pinhole given = givenIntrinsics(*frames.front().input, options.camera.intrinsics).camera;
    if (given.fx > 0) fittedTo(given, depthSize, colorSizeOf(frames), warnings);
}

Recording setUpRecording(const std::vector<Photo>& frames, const RecordingOptions& options,
                         std::vector<Warning>& warnings) {
    if (frames.empty()) refuseWithoutDepths("Enable some frames.");
    const Input& first = *frames.front().input;
    IntrinsicsFile given = givenIntrinsics(first, options.camera.intrinsics);
    if (options.unitsPerMetre > 0) given.unitsPerMetre = options.unitsPerMetre;
    float floatScale = kStepsPerMetre;
    if (const std::optional<float> typical = typicalFloat(frames)) {
        floatScale = floatScaleOf(*typical, float(given.unitsPerMetre), warnings);
        given.unitsPerMetre = kStepsPerMetre;
    }
    const bool isPhone = isPhoneFrame(first);
    if (isPhone && !(given.unitsPerMetre > 0)) given.unitsPerMetre = habitsOf(first).unitsPerMetre;
    const Samples samples = sampleFrames(frames, floatScale);
    const Habits habits = habitsOf(first);
    const Vec2i size{samples.front()->depth.width, samples.front()->depth.height},
        colorSize = colorSizeOf(frames);
    if (given.camera.fx <= 0) given.camera = usualPhoneLens(frames, size, colorSize);
    if (given.camera.fx <= 0) {
        const float focal = habits.focalPx * float(maxOf(size.x, size.y)) / 640;
        given.camera = {focal, focal, float(size.x) / 2, float(size.y) / 2, size.x, size.y};
        warnings.push_back(
            {"assumed_intrinsics",
             fmt::format("The recording gives no intrinsics, so the usual ones of {} are taken: "
                         "{:g},{:g},{:g},{:g}. If you know better, set camera.intrinsics.",
                         habits.owner, focal, focal, given.camera.cx, given.camera.cy)});
    }
    tracking::Sensor sensor{.depthCamera = fittedTo(given.camera, size, colorSize, warnings),
                            .unitsPerMetre = float(given.unitsPerMetre)};
    // No depth camera sees more than 160 degrees, so such numbers are shares of the image, or millimetres.
    if (constexpr float kWidest = 11; kWidest * sensor.depthCamera.fx < float(size.x))
        throw Error({.code = "bad_intrinsics",
                     .subject = "The recording",
                     .cause = fmt::format("a focal length of {:g} is not one in pixels", given.camera.fx),
                     .remedy = "Give fx,fy,cx,cy in pixels of the images."});
    if (!(sensor.unitsPerMetre > 0)) {
        sensor.unitsPerMetre = habits.unitsPerMetre;
        warnings.push_back(
            {"assumed_units",
             fmt::format("The recording gives no depth scale, so the usual one of {} is taken: {:g} "
                         "units per metre. If you know better, set rgbd.depth_scale.",
                         habits.owner, habits.unitsPerMetre)});
    }

    std::vector<float> medians;
    for (const auto& images : samples) medians.push_back(medianValue(images->depth));
    std::sort(medians.begin(), medians.end());
    if (!isPhone) doubtScale(medians[medians.size() / 2], sensor.unitsPerMetre, warnings);
    sensor.typicalDepthM = medians[medians.size() / 2] / sensor.unitsPerMetre;
    const float usualVoxelM = clampTo(0.01f, sensor.typicalDepthM / 250, sensor.typicalDepthM / 80);
    sensor.maxDepthM = options.maxDepthM > 0 ? options.maxDepthM : 600 * usualVoxelM;

    sensor.colorCamera =
        colorSize.x > 0 ? sensor.depthCamera.resized(colorSize.x, colorSize.y) : sensor.depthCamera;
    // Pixels are square: a colour image of another shape shows more or less above and below.
    if (colorSize.x > 0) sensor.colorCamera.fy = sensor.depthCamera.fy * float(colorSize.x) / float(size.x);
    if (options.registerColor && !isPhone && tracking::registerColor(sensor, samples))
        warnings.push_back(
            {"unregistered_color",
             fmt::format("The colours do not lie on the depths, so the colour camera was found from "
                         "the edges in both: its focal length is {:.0f} pixels.",
                         sensor.colorCamera.fx)});
    return {sensor, options.voxelSizeM > 0 ? options.voxelSizeM : usualVoxelM, floatScale};
}

}  // namespace maquette
