#pragma once

#include "core/base/similarity.h"
#include "core/base/sparse_model.h"
#include "core/pipeline/workspace.h"
#include "core/tracking/frame.h"

// A project of the kind "rgbd". Its "photos" are the depth images, and the result of its stage "track" is a
// `SparseModel` of the depth camera, without points.
namespace maquette {

/// What the stage "track" found out about a recording before it tracked it.
struct Recording {
    tracking::Sensor sensor;
    float voxelSizeM = 0.01f;
    std::string contents;  ///< Stands for all the files, which later stages read again.
};
void transfer(Archive& archive, Recording& recording);

/// These require the stage "track" to be done.
[[nodiscard]] Recording recordingOf(const Workspace& workspace);
/// Placed frames that between them show all that was seen: their number follows the surface, not the time.
[[nodiscard]] std::vector<int> keyFrames(const Workspace& workspace);
/// The colour camera, with an entry for each frame. Only key frames that have colour are placed.
[[nodiscard]] SparseModel colorCameras(const Workspace& workspace);
void exportTrajectory(const Workspace& workspace, const std::filesystem::path& path,
                      const Similarity& exportFromWorld);

[[nodiscard]] Lensd lensOf(const Pinhole& camera);
/// The input behind each of `workspace.photos()`.
[[nodiscard]] std::vector<const Input*> frameInputs(const Workspace& workspace);
/// Each frame's colour image, with an empty path where it has none.
[[nodiscard]] std::vector<Photo> colorPhotos(const Workspace& workspace);

/// Decodes frames. While they are asked for in order, it decodes a batch ahead on all threads.
class FrameReader {
public:
    explicit FrameReader(const Workspace& workspace);

    /// A frame of another size then has a problem.
    void expectSize(const Pinhole& camera) { size_ = {camera.width, camera.height}; }
    [[nodiscard]] std::shared_ptr<const tracking::FrameImages> read(int frame);
    [[nodiscard]] std::vector<std::shared_ptr<const tracking::FrameImages>> read(
        const std::vector<int>& frames);
    [[nodiscard]] tracking::FrameSource source() {
        return [this](int frame) { return read(frame); };
    }
    /// For each frame that was read, why its colour image could not be; otherwise empty.
    [[nodiscard]] const std::vector<std::string>& colorProblems() const { return colorProblems_; }

private:
    [[nodiscard]] tracking::FrameImages decode(int frame);

    std::vector<Photo> depths_, colors_;
    std::vector<std::string> colorProblems_;
    Vec2i size_;
    int batchStart_ = 0;
    std::vector<std::shared_ptr<const tracking::FrameImages>> batch_;
};

[[nodiscard]] Stage trackStage();
[[nodiscard]] Stage recordingCloudStage();
[[nodiscard]] Stage recordingMeshStage();

}  // namespace maquette
