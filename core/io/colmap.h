#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/base/sparse_model.h"

namespace maquette {

enum class ColmapFormat { Binary, Text };

/// A COLMAP model as its files hold it, so that writing it back loses no identifier or keypoint. Its parts
/// refer to each other by index; the identifiers are for the files alone.
struct ColmapModel {
    static constexpr std::uint64_t kNoPoint = ~std::uint64_t{0};

    struct Camera {
        std::uint32_t id = 0;
        int type = 0;  ///< COLMAP's number for the camera model.
        Lensd lens;
    };
    struct Keypoint {
        Vec2d pixel;
        std::uint64_t pointId = kNoPoint;
    };
    struct Image {
        std::uint32_t id = 0;
        int camera = 0;
        std::string name;
        Rigid3d cameraFromWorld;
        std::vector<Keypoint> keypoints;
    };
    struct Sighting {
        int image = 0;
        int keypoint = 0;
    };
    struct Point {
        std::uint64_t id = 0;
        Vec3d position;
        Rgba8 color;
        double errorPx = 0;
        std::vector<Sighting> track;
    };

    std::vector<Camera> cameras;
    std::vector<Image> images;
    std::vector<Point> points;
    ColmapFormat format = ColmapFormat::Binary;
    /// Some rig has several cameras. Images have their own poses all the same; rigs are not kept.
    bool hadRigs = false;
};

/// Reads the binary model in a folder, or else the text one, and sorts each part by identifier.
/// Throws the Errors `no_model`, `unreadable`, `bad_model` and `unsupported_camera`.
[[nodiscard]] ColmapModel readColmap(const std::filesystem::path& folder);

/// Writes cameras, images and points3D. No file appears until all are written.
void writeColmap(const std::filesystem::path& folder, const ColmapModel& model);

/// Writes the photos that are placed, each under its index plus one. `names` has one name for each photo.
void writeColmap(const std::filesystem::path& folder, const SparseModel& model,
                 const std::vector<std::string>& names, ColmapFormat format = ColmapFormat::Binary);

/// One photo for each image, in the same order.
[[nodiscard]] SparseModel sparseModelOf(const ColmapModel& model);

}  // namespace maquette
