#include "core/registration/captures.h"

#include <algorithm>

#include "core/base/launch.h"

namespace maquette::registration {

bool Captures::isSourceSmaller(const Link& link) const {
    return link.targetFromSource.scale * cellOfLevel(all[link.source].wholeLevel) <=
           cellOfLevel(all[link.target].wholeLevel);
}

bool Captures::areMeasured(const Link& link) const {
    return all[link.source].isMeasured && all[link.target].isMeasured;
}

float Captures::cellOf(const Link& link) const {
    const Capture &source = all[link.source], &target = all[link.target];
    const auto scale = float(link.targetFromSource.scale);
    return std::max(
        {isSourceSmaller(link) ? scale * cellOfLevel(source.ownLevel) : cellOfLevel(target.ownLevel),
         scale * cellOfLevel(source.finestLevel), cellOfLevel(target.finestLevel)});
}

double Captures::travel(const Link& link, const Similarity& other) const {
    const Similarity change = inverse(link.targetFromSource) * other;
    const double turn = norm(axisAngleOf(change.rotation)) + std::abs(std::log(change.scale));
    return link.targetFromSource.scale * (norm(change.translation) + turn * all[link.source].radius);
}

align::PairJob Captures::jobFor(const Link& link, float cell, Grid grid, int samples) {
    const Similarity& pose = link.targetFromSource;
    const align::SurfaceView source = all[link.source].probes(cell / float(pose.scale), grid);
    return {.source = source,
            .target = all[link.target].surface(cell, grid).view(),
            .targetFromSource = Rigid3d{pose.rotation, pose.translation}.as<float>(),
            .samples = minOf(samples, source.count()),
            .side = 1,
            .enlargement = float(pose.scale)};
}

std::vector<Pairs> Captures::run(const std::vector<align::PairJob>& jobs) const {
    if (jobs.empty()) return {};
    const int stride = std::ranges::max(jobs, {}, &align::PairJob::samples).samples;
    const Buffer<align::PairJob> queued(backend, jobs);
    Buffer<align::Pairing> listed(backend, jobs.size() * stride);
    forEach(backend, listed.count(), align::ListPairs{queued, stride, listed});
    const Pairs found = listed.download();
    std::vector<Pairs> pairs;
    for (std::size_t i = 0; i < jobs.size(); ++i)
        pairs.emplace_back(found.data() + i * stride, found.data() + i * stride + jobs[i].samples);
    return pairs;
}

std::shared_ptr<Snapshot> Captures::trace(const std::vector<align::PairJob>& jobs,
                                          const std::vector<Similarity>& shownFromTarget) const {
    const std::vector<Pairs> pairs = run(jobs);
    std::vector<Vec3f> points, partners;
    std::vector<float> residuals;
    std::vector<icp::PairFate> fates;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        for (const align::Pairing& pair : pairs[i]) {
            points.push_back((shownFromTarget[i] * pair.point.as<double>()).as<float>());
            partners.push_back((shownFromTarget[i] * pair.partner.as<double>()).as<float>());
            residuals.push_back(float(shownFromTarget[i].scale) * pair.residual);
            fates.push_back(pair.fate);
        }
    }
    const auto snapshot = std::make_shared<Snapshot>();
    snapshot->kind = "icp";
    snapshot->add(backend, "source", points);
    snapshot->add(backend, "partners", partners);
    snapshot->add(backend, "residuals", residuals);
    snapshot->add(backend, "fates", fates);
    return snapshot;
}

}  // namespace maquette::registration
