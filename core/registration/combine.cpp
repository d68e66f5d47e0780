#include "core/registration/combine.h"

#include "core/align/thinning.h"
#include "core/base/launch.h"
#include "core/base/statistics.h"
#include "core/registration/combine_kernels.h"
#include "core/registration/move_cloud.h"
#include "core/surface/samples.h"

namespace maquette {
namespace {

using registration::Cover;
using registration::Sample;

struct HostCloud {
    std::vector<Vec3f> points;
    std::vector<Sample> samples;
};

float medianOf(const HostCloud& cloud, float Sample::*field) {
    return quantile(thinned(cloud.samples, align::kMedianSamples), 0.5,
                    [field](const Sample& s) { return s.*field; });
}

/// The usable points, in the world. Each kind of capture counts its weights in its own way, so they are
/// divided by their median.
HostCloud samplesOf(const PlacedCloud& placed) {
    const DeviceCloud moved = transformed(*placed.cloud, placed.worldFromCapture);
    const Geometry points = download(moved);
    const std::vector<float> footprints = moved.footprints.download(), weights = moved.weights.download();
    const std::size_t count = weights.size();
    const surface::CloudView view{.positions = {points.positions.data(), count},
                                  .normals = {points.normals.data(), count},
                                  .footprints = {footprints.data(), count},
                                  .weights = {weights.data(), count}};
    HostCloud cloud;
    for (int i = 0; i < int(count); ++i) {
        if (!view.usable(i)) continue;
        cloud.points.push_back(points.positions[i]);
        cloud.samples.push_back({points.normals[i], points.colors[i], footprints[i], weights[i],
                                 placed.hasColor, points.deviations.empty() ? 0 : points.deviations[i]});
    }
    const float usual = medianOf(cloud, &Sample::weight);
    for (Sample& sample : cloud.samples) sample.weight /= usual;
    return cloud;
}

/// A cloud with its tree, in the back end's memory.
class Layer {
public:
    Layer(Backend& backend, const HostCloud& cloud)
        : backend_(backend),
          covers_(backend, cloud.points.size()),
          footprint_(medianOf(cloud, &Sample::footprint)) {
        const align::PointTree tree(cloud.points);
        points_ = {backend, tree.points};
        boxes_ = {backend, tree.boxes};
        samples_ = {backend, tree.inOrder(cloud.samples)};
        depth_ = tree.depth;
    }

    void findCover(const Layer& other) {
        forEach(backend_, points_.count(), registration::FindCover{view(), other.view(), covers_});
    }

    /// Requires the cover of both.
    void blendInto(HostCloud& all, const Layer& other) const {
        Buffer<Vec3f> moved(backend_, points_.size());
        Buffer<Sample> blended(backend_, points_.size());
        forEach(backend_, points_.count(),
                registration::BlendLayer{view(), other.view(), covers_, other.covers_, moved, blended});
        const std::vector<Vec3f> points = moved.download();
        const std::vector<Sample> samples = blended.download();
        for (std::size_t i = 0; i < points.size(); ++i) {
            if (samples[i].weight == 0) continue;
            all.points.push_back(points[i]);
            all.samples.push_back(samples[i]);
        }
    }

private:
    [[nodiscard]] registration::LayerView view() const {
        return {{points_, boxes_, depth_}, samples_, footprint_};
    }

    Backend& backend_;
    Buffer<Vec3f> points_;
    Buffer<align::Box> boxes_;
    Buffer<Sample> samples_;
    Buffer<Cover> covers_;
    int depth_ = 0;
    float footprint_;
};

template <class T>
Buffer<T> fieldOf(Backend& backend, const HostCloud& cloud, T Sample::*field) {
    std::vector<T> values(cloud.samples.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = cloud.samples[i].*field;
    return {backend, values};
}

}  // namespace

DeviceCloud combineClouds(Backend& backend, const std::vector<PlacedCloud>& clouds) {
    HostCloud all;
    for (const PlacedCloud& placed : clouds) {
        if (all.points.empty()) {
            all = samplesOf(placed);
            continue;
        }
        Layer before(backend, std::exchange(all, {})), added(backend, samplesOf(placed));
        before.findCover(added);
        added.findCover(before);
        before.blendInto(all, added);
        added.blendInto(all, before);
    }
    return {{backend, all.points},
            fieldOf(backend, all, &Sample::normal),
            fieldOf(backend, all, &Sample::color),
            fieldOf(backend, all, &Sample::footprint),
            fieldOf(backend, all, &Sample::weight),
            fieldOf(backend, all, &Sample::deviation)};
}

DeviceCloud transformed(const DeviceCloud& cloud, const Similarity& newFromOld) {
    DeviceCloud moved{cloud.positions.clone(),  cloud.normals.clone(), cloud.colors.clone(),
                      cloud.footprints.clone(), cloud.weights.clone(), cloud.deviations.clone()};
    if (!moved.positions.empty())
        forEach(*moved.positions.backend(), moved.positions.count(),
                registration::MoveCloud{newFromOld, moved.positions, moved.normals, moved.footprints,
                                        moved.deviations});
    return moved;
}

}  // namespace maquette
