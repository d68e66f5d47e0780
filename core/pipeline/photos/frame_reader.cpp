#include "core/pipeline/photos/frame_reader.h"

#include <fmt/core.h>

#include "core/io/depth_file.h"
#include "core/io/image_file.h"
#include "core/project/input_contents.h"

namespace maquette {
namespace {

/// Frames are small and quick to decode, so more of them than of photos are on their way.
constexpr int kFramesAheadPerThread = 2, kMostFramesAhead = 32;

std::string takeColor(InputContents& contents, const Photo& color) {
    if (contents.contains(color.role)) return std::move(contents.at(color.role));
    throw Error({.code = "unreadable",
                 .subject = color.path.string(),
                 .cause = "there is no such file",
                 .remedy = "Restore it to use its colour."});
}

/// A phone has three levels of confidence. The lowest, 0 however the others are spelt, marks what it has
/// guessed.
void dropUnsure(Image<std::uint16_t>& depth, const Image<Rgba8>& confidence) {
    for (int y = 0; y < depth.height; ++y)
        for (int x = 0; x < depth.width; ++x)
            if (confidence(int((x + 0.5) * confidence.width / depth.width),
                           int((y + 0.5) * confidence.height / depth.height))
                    .g == 0)
                depth(x, y) = 0;
}

}  // namespace

FrameReader::FrameReader(std::vector<Photo> frames, std::optional<Pinhole> camera, Unreached unreached,
                         std::vector<int> order, float floatScale)
    : frames_(std::move(frames)),
      camera_(camera),
      policy_(unreached),
      floatScale_(floatScale),
      ahead_(
          std::move(order), [this](int frame) { return decode(frame); },
          minOf(kFramesAheadPerThread * threadCount(), kMostFramesAhead)) {}

FrameReader::Decoded FrameReader::decode(int frame) const {
    const Photo& photo = frames_[frame];
    Decoded decoded;
    tracking::FrameImages& images = decoded.images;
    InputContents contents;
    try {
        contents = readInput(*photo.input);
        images.depth = decodeDepth(contents.at(""), photo.path.string(), floatScale_);
        if (contents.contains("confidence"))
            dropUnsure(images.depth, decodePhoto(contents.at("confidence"), photo.path.string()));
        applyMask(photo, images.depth, [](std::uint16_t& depth) { depth = 0; });
    } catch (const Error& error) {
        const ErrorInfo& info = error.info();
        if (isOutOfReach(error) && (policy_ == Unreached::Throws || info.code != "missing_input")) throw;
        std::error_code ignored;
        return {
            .images = {.problem = std::filesystem::exists(photo.path, ignored)
                                      ? (images.depth.pixels.empty() ||
                                                 photo.input->companions.count("confidence") == 0
                                             ? "Its depth image"
                                             : "Its confidence image or mask") +
                                            std::string(" cannot be read: ") + info.cause + ". " + info.remedy
                                      : "Its depth image is missing. Restore " + photo.path.string() +
                                            " to use it."},
            .isUnreached = isOutOfReach(error)};
    }
    const int width = images.depth.width, height = images.depth.height;
    if (camera_ && (width != camera_->width || height != camera_->height))
        return {{.problem = fmt::format("It has {}×{} pixels and the other frames have {}×{}. Keep each "
                                        "camera's frames in a folder of their own.",
                                        width, height, camera_->width, camera_->height)}};
    try {
        if (const Photo color = colorOf(photo); !color.path.empty())
            images.color = decodePhoto(takeColor(contents, color), color.path.string(), maxOf(width, height));
    } catch (const Error& error) {
        decoded.colorProblem = error.what();
    }
    return decoded;
}

std::shared_ptr<const tracking::FrameImages> FrameReader::read(int frame) {
    if (frame == newest_) return newestImages_;
    Decoded decoded = frame < newest_ ? decode(frame) : ahead_.take(frame);
    if (!decoded.colorProblem.empty()) colorProblems_[frame] = decoded.colorProblem;
    if (decoded.isUnreached) unreached_.insert(frame);
    auto images = std::make_shared<const tracking::FrameImages>(std::move(decoded.images));
    if (frame > newest_) std::tie(newest_, newestImages_) = std::tuple(frame, images);
    return images;
}

std::string readColorFile(const Photo& frame) {
    InputContents contents = readInput(*frame.input);
    return takeColor(contents, colorOf(frame));
}

}  // namespace maquette
