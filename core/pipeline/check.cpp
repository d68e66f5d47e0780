#include "core/pipeline/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/base/platform/memory.h"
#include "core/base/text.h"
#include "core/io/geometry_file.h"
#include "core/io/video.h"
#include "core/pipeline/georeference.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/photo_quality.h"
#include "core/project/frame_choice.h"
#include "core/stereo/options.h"
#include "core/stereo/stereo_photo.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr int kSmallLongSide = 400;
constexpr std::size_t kFewPhotos = 3;

struct Inspection {
    PhotoInfo info;
    PhotoQuality quality;
    double unmaskedShare = 1;
    int copies = 1;  ///< A video stands for the frames that it will give.
    std::optional<ErrorInfo> error;
};

Inspection inspectVideo(const fs::path& path) {
    FrameChooser chooser;
    readGreyFrames(path, FrameChooser::kLongSide,
                   [&](const Image<std::uint8_t>& frame) { chooser.add(frame); });
    Inspection found{.copies = int(chooser.choose().size())};
    readFrames(path, {0}, [&](int, const Image<Rgba8>& frame) {
        found.info = {.width = frame.width, .height = frame.height, .model = "video"};
    });
    return found;
}

Inspection inspect(const Photo& photo, const std::string& projectKind, bool maskBlackCloth) {
    try {
        if (projectKind == "rgbd") {
            const Image<std::uint16_t> depth = readDepthImage(photo.path);
            return {{.width = depth.width, .height = depth.height}};
        }
        if (projectKind == "scans")
            return {{.width = int(readGeometry(photo.path).positions.size()), .height = 1}};
        if (isVideo(photo.path)) return inspectVideo(photo.path);
        const PhotoInfo info = readPhotoInfo(photo.path);
        const Image<Rgba8> pixels = readPhoto(photo.path, PhotoQuality::kLongSide);
        return {info, qualityOf(pixels), unmaskedShare(pixels, maskBlackCloth)};
    } catch (const Error& error) {
        return {.copies = 0, .error = error.info()};
    }
}

std::vector<Inspection> inspectAll(const Workspace& workspace, JobControl& control) {
    const std::vector<Photo>& photos = workspace.photos();
    std::vector<Inspection> found(photos.size());
    const auto depth = optionsFrom<DepthOptions>(workspace.project().settings);
    const std::size_t batch = 2 * std::size_t(threadCount());
    for (std::size_t first = 0; first < photos.size(); first += batch) {
        control.report("checking", float(first) / float(photos.size()));
        control.checkpoint();
        parallelFor(minOf(batch, photos.size() - first), [&](std::size_t i) {
            found[first + i] = inspect(photos[first + i], workspace.project().kind, depth.maskBlackCloth);
        });
    }
    return found;
}

class Checker {
public:
    Checker(const Workspace& workspace, std::vector<Inspection> found)
        : workspace_(workspace), found_(std::move(found)) {
        check_.inputs = workspace.inputs();
        check_.warnings = workspace.warnings();
    }

    CaptureCheck finish(BackendKind backend, std::size_t freeMemoryBytes) {
        reportUnreadable();
        const bool arePhotos = workspace_.project().kind == "photos";
        if (arePhotos) judgePictures();
        std::vector<Vec2i> sizes;
        double unmasked = 0;
        for (const Inspection& one : found_) {
            sizes.insert(sizes.end(), one.copies, {one.info.width, one.info.height});
            unmasked += one.copies * one.unmaskedShare;
        }
        check_.summary = "Usable: " + counted(sizes.size(), arePhotos ? "photo" : "input");
        if (arePhotos) judgeCameras(sizes.size());
        check_.summary += '.';
        check_.estimate =
            estimateRun(workspace_.project(), sizes, unmasked / maxOf(1.0, double(sizes.size())), backend);
        judgeRoom(backend, double(freeMemoryBytes));
        return std::move(check_);
    }

private:
    template <class Options>
    [[nodiscard]] Options options() const {
        return optionsFrom<Options>(workspace_.project().settings);
    }

    void leaveOut(std::size_t photo, const std::string& reason) {
        found_[photo].copies = 0;
        for (InputStatus& input : check_.inputs)
            if (input.photo == int(photo)) input = {input.name, false, reason, input.photo};
    }

    /// `message` has a place for the names of the photos for which `applies` holds.
    template <class Predicate>
    void warnWhere(const char* code, const char* message, const Predicate& applies) {
        std::vector<std::string> names;
        for (std::size_t photo = 0; photo < found_.size(); ++photo)
            if (found_[photo].copies > 0 && applies(found_[photo]))
                names.push_back(workspace_.photos()[photo].name);
        if (!names.empty())
            check_.warnings.push_back({code, fmt::format(fmt::runtime(message), someOf(names))});
    }

    void reportUnreadable() {
        for (std::size_t photo = 0; photo < found_.size(); ++photo) {
            const std::optional<ErrorInfo>& error = found_[photo].error;
            if (!error) continue;
            leaveOut(photo, "It cannot be read: " + error->cause + ". " + error->remedy);
            check_.warnings.push_back({error->code, Error(*error).what()});
        }
    }

    void judgePictures() {
        std::vector<PhotoQuality> qualities;
        for (const Inspection& one : found_) qualities.push_back(one.quality);
        for (const int photo : blurredAmong(qualities, options<BlurOptions>())) {
            leaveOut(photo, kBlurredReason);
            check_.warnings.push_back(blurredWarning(workspace_.photos()[photo].name));
        }
        warnWhere("bad_exposure", "Almost all of {} is black or white. Check the exposure.",
                  [](const Inspection& one) { return one.quality.isClipped(); });
        warnWhere(
            "small_photos", "Little detail can come from {}: use the photos at their full size.",
            [](const Inspection& one) { return maxOf(one.info.width, one.info.height) < kSmallLongSide; });
    }

    void judgeCameras(std::size_t photoCount) {
        std::vector<PhotoInfo> infos;
        for (const Inspection& one : found_) infos.push_back(one.info);
        const CameraPriors priors = cameraPriors(infos, options<CameraOptions>());
        check_.cameras.resize(priors.lenses.size());
        for (std::size_t photo = 0; photo < infos.size(); ++photo) {
            const PhotoInfo& info = infos[photo];
            const int lens = priors.lensOfPhoto[photo];
            const std::string name =
                info.model.starts_with(info.make) ? info.model : info.make + ' ' + info.model;
            check_.cameras[lens] = {std::string(trimmed(name)), info.width, info.height,
                                    priors.sources[lens] == LensSource::Guess ? 0 : priors.lenses[lens].fx,
                                    check_.cameras[lens].photoCount + found_[photo].copies};
        }
        std::erase_if(check_.cameras, [](const CameraGroup& group) { return group.photoCount == 0; });
        if (photoCount < kFewPhotos)
            check_.warnings.push_back(
                {"too_few_photos", fmt::format("The capture has {}. Take at least {}, from different "
                                               "places; an object needs dozens.",
                                               counted(photoCount, "usable photo"), kFewPhotos)});
        judgeSurvey(infos);
    }

    void judgeSurvey(const std::vector<PhotoInfo>& infos) {
        try {
            const Survey survey =
                readSurvey(workspace_.photos(), infos, options<GeoOptions>(), check_.warnings);
            if (!survey.fixes.empty()) check_.summary += fmt::format(", {} with GPS", survey.fixes.size());
            if (!survey.control.empty())
                check_.summary += ", and " + counted(survey.control.size(), "control point");
        } catch (const Error& error) {
            check_.warnings.push_back({error.info().code, error.what()});
        }
    }

    void judgeRoom(BackendKind backend, double freeMemoryBytes) {
        std::error_code error;
        const fs::path& folder = workspace_.project().folder;
        const auto freeDiskBytes = double(fs::space(folder.empty() ? "." : folder, error).available);
        if (!error && freeDiskBytes < check_.estimate.diskBytes)
            check_.warnings.push_back({"low_disk", "Only " + describeBytes(freeDiskBytes) +
                                                       " of disk is free. Free some, or lower the quality."});
        if (backend == BackendKind::Cpu && freeMemoryBytes < check_.estimate.memoryBytes)
            check_.warnings.push_back(
                {"low_memory", "Only " + describeBytes(freeMemoryBytes) +
                                   " of memory is free. Close other programs, or lower the quality."});
    }

    const Workspace& workspace_;
    std::vector<Inspection> found_;
    CaptureCheck check_;
};

}  // namespace

std::string describe(const CameraGroup& group) {
    return fmt::format("{} of {} by {} pixels from {}, {}", counted(group.photoCount, "photo"), group.width,
                       group.height, group.name.empty() ? "an unknown camera" : group.name,
                       group.focalPx > 0 ? fmt::format("with a focal length of {:.0f} pixels", group.focalPx)
                                         : "whose focal length will be estimated");
}

CaptureCheck checkCapture(const Project& project, BackendKind backend, JobControl& control) {
    // A store that holds nothing keeps the findings of earlier runs out.
    const std::unique_ptr<Backend> host = makeCpuBackend();
    const Workspace workspace(project, std::make_shared<ResultStore>("/dev/null", *host));
    return Checker(workspace, inspectAll(workspace, control)).finish(backend, host->bytesFree());
}

}  // namespace maquette
