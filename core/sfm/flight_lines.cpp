#include "core/sfm/flight_lines.h"

#include <Eigen/Dense>
#include <algorithm>
#include <span>

#include "core/base/parallel.h"
#include "core/base/placed_photos.h"
#include "core/base/statistics.h"

namespace maquette::sfm {
namespace {

/// A line of flight goes on while it turns by less than this, and its steps differ by less than this factor.
constexpr double kStraightDeg = 30, kEvenSteps = 3;
/// A direction is taken over this many steps each way, which evens out gusts and still follows a curve.
constexpr int kReach = 3;
/// Without a clock. Only its product with the readout shows in the photos.
constexpr double kUsualSpeed = 10;
/// Most cameras' clocks count whole seconds.
constexpr double kTickS = 1;

/// Places in the order of time, the last included.
struct Line {
    int first = 0, last = 0;
    double length = 0;
};

std::vector<Line> linesThrough(const std::vector<Vec3d>& centres) {
    std::vector<Line> lines;
    Vec3d before;
    for (int i = 1; i < int(centres.size()); ++i) {
        const Vec3d step = centres[i] - centres[i - 1];
        const bool goesOn = dot(step, before) > std::cos(radians(kStraightDeg)) * norm(step) * norm(before) &&
                            maxOf(norm(step), norm(before)) < kEvenSteps * minOf(norm(step), norm(before));
        if (!goesOn) lines.push_back({i - 1});
        lines.back().last = i;
        lines.back().length += norm(step);
        before = step;
    }
    std::erase_if(lines, [](const Line& line) { return line.last - line.first < 2; });
    return lines;
}

/// A line has the common speed unless the clock tells them apart.
std::vector<double> speedsOf(const std::vector<Line>& lines, const std::vector<double>& timesS) {
    std::vector<double> speeds(lines.size(), kUsualSpeed), measured;
    if (timesS.empty()) return speeds;
    const auto durationOf = [&](const Line& line) { return timesS[line.last] - timesS[line.first]; };
    for (const Line& line : lines)
        if (durationOf(line) > 0) measured.push_back(line.length / durationOf(line));
    if (measured.empty()) return speeds;
    const double common = median(measured);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const double durationS = durationOf(lines[i]);
        const bool differs = durationS > 0 && std::abs(durationS - lines[i].length / common) > 2 * kTickS;
        speeds[i] = differs ? lines[i].length / durationS : common;
    }
    return speeds;
}

}  // namespace

std::vector<Vec3d> velocitiesOf(const SparseModel& model, const std::vector<double>& timesS) {
    std::vector<int> order = placedIn(model);
    if (!timesS.empty()) std::ranges::stable_sort(order, {}, [&](int photo) { return timesS[photo]; });
    std::vector<Vec3d> centres, velocities(model.photos.size());
    std::vector<double> times;
    for (const int photo : order) {
        centres.push_back(model.photos[photo].cameraFromWorld.centre());
        if (!timesS.empty()) times.push_back(timesS[photo]);
    }
    std::vector<Line> lines = linesThrough(centres);
    // A photo at a corner goes to the longer line.
    std::ranges::stable_sort(lines, {}, [](const Line& line) { return line.last - line.first; });
    const std::vector<double> speeds = speedsOf(lines, times);
    for (std::size_t line = 0; line < lines.size(); ++line)
        for (int first = lines[line].first, last = lines[line].last, i = first; i <= last; ++i)
            velocities[order[i]] =
                normalized(centres[minOf(i + kReach, last)] - centres[maxOf(i - kReach, first)]) *
                speeds[line];
    return velocities;
}

std::optional<SparseModel> withTravel(const SparseModel& model, const std::vector<double>& timesS,
                                      bool focalIsGiven) {
    if (std::ranges::any_of(model.lenses, [](const Lensd& lens) { return lens.travels || lens.isWide(); }))
        return {};
    const std::vector<Vec3d> velocities = velocitiesOf(model, timesS);
    if (2 * (std::ssize(velocities) - std::ranges::count(velocities, Vec3d{})) < model.placedCount())
        return {};
    SparseModel moving = model;
    moving.lenses.clear();
    for (int photo = 0; photo < int(model.photos.size()); ++photo) {
        Lensd& lens = moving.lenses.emplace_back(model.lensOf(photo));
        moving.photos[photo].lens = photo;
        lens.rolls = lens.travels = true;
        lens.spin = {};
        lens.travel = {model.photos[photo].cameraFromWorld.rotation * velocities[photo]};
        if (!focalIsGiven) lens.fy = lens.fx;
    }
    return moving;
}

void fitNearness(SparseModel& model) {
    if (std::ranges::none_of(model.lenses, &Lensd::travels)) return;
    // As many points' worth of evidence for a wall that faces the camera.
    constexpr double kFlatness = 0.01;
    using Terms = Eigen::Matrix<double, 6, 1>;
    using Normal = Eigen::Matrix<double, 6, 6>;
    // Each part of the points has sums of its own, so that their order does not depend on the threads.
    constexpr std::size_t kParts = 16;
    struct Equations {
        Normal normal = Normal::Zero();
        Terms right = Terms::Zero();
    };
    std::vector<std::vector<Equations>> parts(kParts, std::vector<Equations>(model.lenses.size()));
    const std::size_t grain = model.points.size() / kParts + 1;
    parallelRanges(model.points.size(), grain, [&](std::size_t begin, std::size_t end) {
        for (const TiePoint& point : std::span(model.points).subspan(begin, end - begin))
            for (const Observation& seen : point.track) {
                const PhotoPose& photo = model.photos[seen.photo];
                const Vec3d local = photo.cameraFromWorld * point.position;
                if (!(local.z > 0)) continue;
                const auto [x, y] = model.lenses[photo.lens].shareOfFrame(local);
                const Terms terms = (Terms() << 1, x, y, x * x, x * y, y * y).finished();
                parts[begin / grain][photo.lens].normal += terms * terms.transpose();
                parts[begin / grain][photo.lens].right += terms / local.z;
            }
    });
    for (std::size_t i = 0; i < model.lenses.size(); ++i) {
        if (!model.lenses[i].travels) continue;
        Equations all{Normal::Identity() * kFlatness};
        for (const std::vector<Equations>& part : parts)
            all.normal += part[i].normal, all.right += part[i].right;
        const Terms fit = all.normal.ldlt().solve(all.right);
        model.lenses[i].travel.nearness = {fit[0], fit[1], fit[2]};
        model.lenses[i].travel.bend = {fit[3], fit[4], fit[5]};
    }
}

}  // namespace maquette::sfm
