#include "core/base/transform.h"

#include <array>
#include <map>

#include "core/base/parallel.h"

namespace maquette {

void transform(SparseModel& model, const Similarity& newFromOld) {
    for (PhotoPose& photo : model.photos)
        if (photo.placed) photo.cameraFromWorld = movedCamera(photo.cameraFromWorld, newFromOld);
    for (TiePoint& point : model.points) point.position = newFromOld * point.position;
    for (Lensd& lens : model.lenses) {
        lens.travel.velocity *= newFromOld.scale;
        lens.travel.nearness *= 1 / newFromOld.scale;
        lens.travel.bend *= 1 / newFromOld.scale;
    }
}

void transform(Geometry& geometry, const Similarity& newFromOld) {
    geometry.origin = newFromOld * geometry.origin;
    const Mat3f rotation = newFromOld.rotation.as<float>(),
                scaled = (newFromOld.rotation * newFromOld.scale).as<float>();
    parallelRanges(geometry.positions.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            geometry.positions[i] = scaled * geometry.positions[i];
            if (!geometry.normals.empty()) geometry.normals[i] = rotation * geometry.normals[i];
            if (!geometry.deviations.empty()) geometry.deviations[i] *= float(newFromOld.scale);
        }
    });
}

std::vector<int> dropUnplaced(SparseModel& model) {
    std::vector<int> kept, newPhoto(model.photos.size()), newLens(model.lenses.size());
    std::vector<bool> isUsed(model.lenses.size());
    for (int photo = 0; photo < int(model.photos.size()); ++photo) {
        if (!model.photos[photo].placed) continue;
        newPhoto[photo] = int(kept.size());
        kept.push_back(photo);
        isUsed[model.photos[photo].lens] = true;
    }
    std::vector<Lensd> lenses;
    for (std::size_t lens = 0; lens < isUsed.size(); ++lens) {
        newLens[lens] = int(lenses.size());
        if (isUsed[lens]) lenses.push_back(model.lenses[lens]);
    }
    model.lenses = std::move(lenses);
    std::erase_if(model.photos, [](const PhotoPose& photo) { return !photo.placed; });
    for (PhotoPose& photo : model.photos) photo.lens = newLens[photo.lens];
    for (TiePoint& point : model.points)
        for (Observation& seen : point.track) seen.photo = newPhoto[seen.photo];
    return kept;
}

SparseModel withoutSpins(SparseModel model) {
    const auto numbersOf = [](const Lensd& lens) {
        return std::array{lens.fx, lens.fy, lens.cx, lens.cy, lens.k1, lens.k2};
    };
    std::map<std::array<double, 6>, int> firstWith;
    for (PhotoPose& photo : model.photos)
        if (photo.placed && model.lenses[photo.lens].rolls)
            photo.lens = firstWith.emplace(numbersOf(model.lenses[photo.lens]), photo.lens).first->second;
    for (Lensd& lens : model.lenses) lens.rolls = lens.travels = false;
    return model;
}

void insertModel(SparseModel& whole, SparseModel part, const std::vector<int>& places) {
    for (std::size_t photo = 0; photo < part.photos.size(); ++photo) {
        part.photos[photo].lens += int(whole.lenses.size());
        whole.photos[places[photo]] = part.photos[photo];
    }
    whole.lenses.insert(whole.lenses.end(), part.lenses.begin(), part.lenses.end());
    for (TiePoint& point : part.points) {
        for (Observation& seen : point.track) seen.photo = places[seen.photo];
        whole.points.push_back(std::move(point));
    }
}

}  // namespace maquette
