#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/finding.h"
#include "core/base/keypoint.h"
#include "core/base/photo_pair.h"
#include "core/base/setting.h"
#include "core/base/sparse_model.h"
#include "core/sfm/lens_groups.h"

// What structure from motion takes and gives; `SfmSolver` does the work.
namespace maquette {

/// How far the first guess at a lens can be trusted.
enum class LensTrust {
    Unknown,     ///< Only the size is known.
    Exif,        ///< The focal length is probably right.
    Fixed,       ///< The user gave it, so only its distortion is refined.
    Calibrated,  ///< Nothing is.
};

struct LensGuess {
    Lensd lens;
    LensTrust trust = LensTrust::Unknown;
    bool isCropped = false;    ///< Its principal point may lie anywhere.
    int family = -1;           ///< If it was parted from a shared lens, the index of that one.
    bool zooms = false;        ///< It does not share its family's focal length.
    Vec2i neighbours{-1, -1};  ///< If it zooms, the lenses of the photos before and after its own in time.

    [[nodiscard]] bool isGiven() const { return trust >= LensTrust::Fixed; }
};

struct SfmPhoto {
    std::string name;  ///< For messages.
    int lens = 0;      ///< Index into `SfmInput::lenses`.
    std::vector<Keypoint> keypoints;
    std::vector<Rgba8> colors;  ///< One for each keypoint.
    std::optional<double> timeS;
};

/// Where the user has marked a point in a photo.
struct Mark {
    int photo = 0;
    Vec2f pixel;
};

struct SfmInput {
    std::vector<LensGuess> lenses;
    std::vector<SfmPhoto> photos;
    std::vector<PhotoPair> pairs;
    /// Points marked by hand, each in two photos or more. Four place a photo that its matches cannot. Their
    /// observations have the keypoint -1.
    std::vector<std::vector<Mark>> ties;
    /// Photos that share a lens may each get their own, if the evidence asks for it.
    bool mayPartLenses = true;
    /// Unless empty, a pose for each photo and a value for each lens: these are refined, and no photo is
    /// added.
    SparseModel start;

    /// When each photo was taken; empty unless all tell.
    [[nodiscard]] std::vector<double> timesS() const;
    [[nodiscard]] std::pair<Vec2f, Vec2f> pixelsOf(const PhotoPair& pair, Match match) const {
        return {photos[pair.first].keypoints[match.first].position,
                photos[pair.second].keypoints[match.second].position};
    }
};

[[nodiscard]] inline bool areBothPlaced(const SparseModel& model, const PhotoPair& pair) {
    return model.photos[pair.first].placed && model.photos[pair.second].placed;
}

enum class LensDetail {
    Auto,    ///< Also the principal point and finer distortion, where the photos determine them.
    Simple,  ///< The focal length and one radial term.
};

struct SfmOptions {
    double maxErrorPx = 4;
    double minAngleDegrees = 1.5;
    int minInliers = 15;
    LensDetail lensDetail = LensDetail::Auto;
    CameraModel cameraModel = CameraModel::Auto;  ///< Of the solvers, only `CameraSolver` reads it.

    [[nodiscard]] std::vector<Setting> settings();
};

struct SfmResult {
    /// The largest part. Its points are centred on the origin, and half of them lie within a distance of 1.
    SparseModel model;
    /// Groups of photos that do not connect with `model`, each in a frame of its own.
    std::vector<SparseModel> otherParts;
    /// For each photo, why it is not in `model` and what would help; empty if it is placed.
    std::vector<std::string> reasons;
    std::vector<Warning> warnings;
    /// For the typical photo, what the matches alone leave open of a focal length that nothing else gave, as
    /// a share of it.
    double focalDoubt = 0;
    std::vector<Finding> audit;  ///< Only from `CameraSolver`.
};

}  // namespace maquette
