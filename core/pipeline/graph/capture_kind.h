#pragma once

#include "core/base/depth_map.h"
#include "core/pipeline/graph/stage.h"
#include "core/pipeline/photos/photo.h"
#include "core/stereo/seen_point.h"

namespace maquette {

class Reader;
struct Viewpoint;

/// Colour pictures and their cameras, all of them placed. A wide photo is there once for each view cut from
/// it.
struct PosedPhotos {
    std::vector<Photo> photos;
    SparseModel model;

    [[nodiscard]] Roster roster() const {
        Roster indices;
        for (const Photo& photo : photos) indices.push_back(photo.index);
        return indices;
    }
};

/// Something that a capture can give to later stages, and what they must declare to get it.
template <class Result, class... Arguments>
struct Offer {
    Reads reads;
    Result (*get)(const Reader& capture, Arguments...) = nullptr;

    explicit operator bool() const { return get != nullptr; }
};

using Checkpoint = std::function<void()>;
/// Gives the places, rising, of those that are wanted. An empty function wants all.
using ViewChoice = std::function<std::vector<int>(const std::vector<Viewpoint>&)>;

/// What sets photos, recordings and scans apart. Each offers `kPoses` and `kCloud`, in its own frame. Later
/// stages ask what else it offers, never what it is.
struct CaptureKind {
    std::string name;
    std::string noun;                ///< Of one input.
    std::vector<StageMaker> stages;  ///< They lead to its poses and its cloud.

    bool isMeasured = false;  ///< Its lengths are real, though their unit may be unknown.
    bool isInMetres = false;
    bool hasCameras = false;  ///< Its poses are those of cameras, which also tell which way is up.
    bool isInTime = false;    ///< Its poses are a path.
    /// Its views are photos: sharp, and placed to within a pixel. Its surface comes from them alone.
    bool hasPhotos = false;

    Offer<PosedPhotos> views;
    /// They tell free space from surface.
    Offer<std::vector<DepthMap>, const ViewChoice&, const Checkpoint&> depthMaps;
    /// Which of `kPoses` saw a point of the cloud.
    Offer<SeenPoint, Vec3f, const Checkpoint&> sightings;
};

// One file each in core/pipeline/captures.
[[nodiscard]] const CaptureKind& photosKind();
[[nodiscard]] const CaptureKind& recordingKind();
[[nodiscard]] const CaptureKind& scansKind();

[[nodiscard]] std::vector<const CaptureKind*> captureKinds();
/// Throws `newer_project` for a kind that this release does not know.
[[nodiscard]] const CaptureKind& captureKindNamed(const std::string& name);

/// Those that have an enabled input, in the order of their first inputs. There is always at least one.
[[nodiscard]] std::vector<Capture> capturesOf(const Project& project);
/// The name of the kind that all are of, or else "mixed".
[[nodiscard]] std::string kindOf(const std::vector<Capture>& captures);

/// Whether one of the captures has that flag or offer.
template <class Member>
[[nodiscard]] bool anyHas(const std::vector<Capture>& captures, Member CaptureKind::*member) {
    for (const Capture& capture : captures)
        if (capture.kind->*member) return true;
    return false;
}

}  // namespace maquette
