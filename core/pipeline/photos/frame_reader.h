#pragma once

#include <optional>
#include <set>

#include "core/pipeline/photos/photo.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/tracking/frame.h"

namespace maquette {

/// Decodes a recording's frames, and reads ahead while they are asked for in order.
class FrameReader {
public:
    /// What becomes of a frame whose files cannot be reached.
    enum class Unreached { IsProblem, Throws };

    /// A frame that is not of the size of `camera` has a problem. `order` is that of the frames to be read.
    /// For `floatScale`, see `decodeDepth`.
    FrameReader(std::vector<Photo> frames, std::optional<Pinhole> camera, Unreached unreached,
                std::vector<int> order, float floatScale);

    [[nodiscard]] std::shared_ptr<const tracking::FrameImages> read(int frame);
    [[nodiscard]] tracking::FrameSource source() {
        return [this](int frame) { return read(frame); };
    }
    /// The frames that were read without their colour image, and why.
    [[nodiscard]] const std::map<int, std::string>& colorProblems() const { return colorProblems_; }
    [[nodiscard]] const std::set<int>& unreached() const { return unreached_; }

private:
    struct Decoded {
        tracking::FrameImages images;
        std::string colorProblem;
        bool isUnreached = false;
    };
    [[nodiscard]] Decoded decode(int frame) const;

    std::vector<Photo> frames_;
    std::optional<Pinhole> camera_;
    Unreached policy_;
    float floatScale_;
    std::map<int, std::string> colorProblems_;
    std::set<int> unreached_;
    int newest_ = -1;
    std::shared_ptr<const tracking::FrameImages> newestImages_;
    ReadAhead<Decoded> ahead_;
};

/// The contents of a frame's colour image. Throws `unreadable` if its file is gone, and what `readInput`
/// throws.
[[nodiscard]] std::string readColorFile(const Photo& frame);

}  // namespace maquette
