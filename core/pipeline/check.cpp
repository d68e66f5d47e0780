#include "core/pipeline/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/base/platform/memory.h"
#include "core/base/text.h"
#include "core/features/photo_quality.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/io/video.h"
#include "core/pipeline/edits/control.h"
#include "core/pipeline/job_queue.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/recording_setup.h"
#include "core/project/video_frames.h"
#include "core/sfm/lens_groups.h"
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
    std::vector<Vec2i> InputSizes::*sizes = &InputSizes::photos;
    std::size_t framesWithGps = 0;
    std::optional<Warning> warning;

    [[nodiscard]] bool isPhoto() const { return sizes == &InputSizes::photos; }
};

Inspection inspectVideo(const Input& video) {
    const VideoFacts facts = probeVideo(video.path);
    FrameChooser chooser;
    const std::string end = readGreyFrames(video.path, facts, FrameChooser::kLongSide,
                                           [&](const Image<std::uint8_t>& frame) { chooser.add(frame); });
    const std::vector<int> chosen = chooser.choose();
    Inspection found{.copies = int(chosen.size())};
    if (!end.empty()) found.warning = shortVideoWarning(video.name, end);
    const FlightLog log = flightLogOf(video);
    for (const int frame : chosen)
        if (log.positionAt(facts.timeOf(frame, chooser.frameCount()))) ++found.framesWithGps;
    static_cast<void>(readFrames(video.path, facts, {0}, [&](int, const Image<Rgba8>& frame) {
        found.info = {.width = frame.width, .height = frame.height, .model = "video"};
    }));
    return found;
}

Inspection inspect(const Photo& photo, const CaptureKind& kind, bool maskBlackCloth) {
    try {
        if (&kind == &recordingKind()) {
            const Image<std::uint16_t> depth = readDepthImage(photo.path);
            return {.info = {.width = depth.width, .height = depth.height}, .sizes = &InputSizes::frames};
        }
        if (&kind == &scansKind())
            return {.info = {.width = int(readGeometry(photo.path).positions.size()), .height = 1},
                    .sizes = &InputSizes::scans};
        if (isVideo(photo.path)) return inspectVideo(*photo.input);
        const PhotoInfo info = readPhotoInfo(photo.path);
        const Image<Rgba8> pixels = loadPhoto(photo, PhotoQuality::kLongSide);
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
            const Photo& photo = photos[first + i];
            found[first + i] =
                inspect(photo, *workspace.captures()[photo.capture].kind, depth.maskBlackCloth);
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
        for (InputStatus& input : check_.inputs)
            if (input.photo >= 0) inputOfPhoto_.push_back(&input);
    }

    CaptureCheck finish(BackendKind backend, std::size_t freeMemoryBytes) {
        reportUnreadable();
        const bool hasPhotos = anyHas(workspace_.captures(), &CaptureKind::hasPhotos);
        if (hasPhotos) judgePictures();
        judgeRecordings();
        InputSizes sizes;
        double unmasked = 0;
        for (const Inspection& one : found_) {
            (sizes.*one.sizes)
                .insert((sizes.*one.sizes).end(), one.copies, {one.info.width, one.info.height});
            if (one.isPhoto()) unmasked += one.copies * one.unmaskedShare;
        }
        sizes.unmaskedShare = unmasked / maxOf(1.0, double(sizes.photos.size()));
        const std::size_t others = sizes.frames.size() + sizes.scans.size();
        check_.summary =
            "Usable: " + (hasPhotos ? counted(sizes.photos.size(), "photo") : counted(others, "input"));
        if (hasPhotos) judgeCameras(sizes.photos.size());
        check_.summary += hasPhotos && others > 0 ? "; " + counted(others, "other input") + '.' : ".";
        check_.estimate = estimateRun(workspace_.project().settings, sizes, backend);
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
        InputStatus& input = *inputOfPhoto_.at(photo);
        input = {input.name, false, reason, input.photo};
    }

    /// `message` has a place for the names of the photos for which `applies` holds.
    template <class Predicate>
    void warnWhere(const char* code, const char* message, const Predicate& applies) {
        std::vector<std::string> names;
        for (std::size_t photo = 0; photo < found_.size(); ++photo)
            if (found_[photo].copies > 0 && found_[photo].isPhoto() && applies(found_[photo]))
                names.push_back(workspace_.photos()[photo].name);
        if (!names.empty())
            check_.warnings.push_back({code, fmt::format(fmt::runtime(message), someOf(names))});
    }

    void reportUnreadable() {
        for (std::size_t photo = 0; photo < found_.size(); ++photo) {
            const std::optional<ErrorInfo>& error = found_[photo].error;
            if (found_[photo].warning) check_.warnings.push_back(*found_[photo].warning);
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

    void judgeRecordings() {
        std::map<int, std::vector<Photo>> framesOfCapture;
        for (const Photo& photo : workspace_.photos())
            if (found_[photo.index].sizes == &InputSizes::frames)
                framesOfCapture[photo.capture].push_back(photo);
        for (const auto& [capture, frames] : framesOfCapture) {
            const PhotoInfo& depth = found_[frames[frames.size() / 2].index].info;
            checkIntrinsics(frames, options<RecordingOptions>(), {depth.width, depth.height},
                            check_.warnings);
        }
    }

    void judgeCameras(std::size_t photoCount) {
        std::vector<PhotoInfo> infos;
        for (const Inspection& one : found_) infos.push_back(one.isPhoto() ? one.info : PhotoInfo{});
        const CameraPriors priors = cameraPriors(infos, options<CameraOptions>());
        check_.cameras.resize(priors.lenses.size());
        for (std::size_t photo = 0; photo < infos.size(); ++photo) {
            if (!found_[photo].isPhoto()) continue;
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
            std::vector<std::string> names;
            for (const Photo& photo : workspace_.photos()) names.push_back(photo.name);
            const Survey survey = readSurvey(names, infos, {}, options<GeoOptions>(), check_.warnings,
                                             editsOf<ControlChange>(workspace_.project()));
            std::size_t withGps = survey.fixes.size();
            for (const Inspection& one : found_) withGps += one.framesWithGps;
            if (withGps > 0) check_.summary += fmt::format(", {} with GPS", withGps);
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
    std::vector<InputStatus*> inputOfPhoto_;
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
