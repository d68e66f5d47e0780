// Every distance derives from one length, the cell, so the scans may have any unit. Each scan is thinned and
// described by histograms of its shape (after Rusu, Blodow and Beetz, 2009). For each pair, `search` guesses
// poses, point-to-plane ICP (Chen and Medioni, 1992) refines them, and `judge` keeps those at which enough
// coincides and little clashes. `assemble` joins groups, and `joint` runs generalised ICP over all overlaps.
// Only the mesh needs to know a surface's outside, which the overlapping scans vote on together.
#include "core/align/align.h"

#include <algorithm>

#include "core/align/assembly.h"
#include "core/align/pair_choice.h"
#include "core/align/search.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"

namespace maquette {

using align::Candidate;
using align::StartKind;

struct AlignSolver::Work {
    align::ScanSet set;
    std::vector<align::ScanPoints> points;
    std::vector<AlignStart> starts;
    std::vector<align::ThinnedScan> thinned;
    std::optional<align::PairChoice> choice;
    align::ScanPair pair;
    std::optional<align::PairIcp> icp;
    std::vector<Candidate> candidates;
    align::Assembly assembly{int(points.size())};
    int group = 0;
    std::optional<align::JointIcp> joint;

    /// Turns a pose between files into one between the scans' own frames.
    [[nodiscard]] align::Link linkOf(const AlignStart& start) const {
        return {start.source, start.target,
                Rigid3d{.translation = -set.scans[start.target].middle} * start.targetFromSource *
                    Rigid3d{.translation = set.scans[start.source].middle}};
    }
};

AlignSolver::AlignSolver(Backend& backend, std::vector<align::ScanPoints> scans, const AlignOptions& options,
                         std::vector<AlignStart> starts)
    : options_(options), work_(new Work{{backend}, std::move(scans), std::move(starts)}) {
    validate(options_.settings());
}

AlignSolver::~AlignSolver() = default;

StepRecord AlignSolver::step(Watch watch) {
    const align::ScanPair pair = work_->pair;
    const bool onPair = phase_ >= Phase::Search && phase_ <= Phase::Judge;
    StepRecord record = advance(watch);
    if (onPair) {
        record.photo = pair.source;
        record.otherPhoto = pair.target;
    }
    constexpr float kDescribingShare = 0.15f, kPairingShare = 0.6f;  // Of the time; the rest is joint ICP.
    const float described = float(work_->set.scans.size()) / float(work_->thinned.size());
    const float paired = work_->choice ? work_->choice->progress() : 0;
    record.progress = finished() ? 1 : kDescribingShare * described + kPairingShare * paired;
    return record;
}

StepRecord AlignSolver::advance(Watch watch) {
    if (phase_ == Phase::Icp && work_->icp->finished(options_)) phase_ = Phase::Judge;
    if (phase_ == Phase::Joint && work_->joint->finished(options_)) phase_ = Phase::Finish;
    if (keepsPlaces_ && (phase_ == Phase::Search || phase_ == Phase::Assemble)) return takeAsTheyLie();
    switch (phase_) {
    case Phase::Thin: return thin();
    case Phase::Describe: return describe();
    case Phase::Search: return search();
    case Phase::Icp: return work_->icp->iterate(options_, watch);
    case Phase::Judge: return judge();
    case Phase::Assemble: return assemble();
    case Phase::Joint: return work_->joint->iterate(options_, watch);
    default: return finish();
    }
}

StepRecord AlignSolver::thin() {
    Work& work = *work_;
    require(!work.points.empty(), "there is a scan to align");
    std::vector<float> cells(work.points.size());
    parallelFor(cells.size(), [&](std::size_t i) {
        cells[i] = align::cellSizeFor(work.points[i].positions, align::kCoarseCells);
    });
    std::erase(cells, 0.0f);
    alignment_.cell = work.set.cell = median(cells);
    work.thinned.resize(work.points.size());
    parallelFor(work.points.size(), [&](std::size_t i) {
        work.thinned[i] = align::thinScan(std::move(work.points[i]), work.set.cell);
    });
    phase_ = Phase::Describe;
    return {.phase = "thin", .values = {{"cell_size", work.set.cell}}};
}

StepRecord AlignSolver::describe() {
    Work& work = *work_;
    std::vector<align::Scan>& scans = work.set.scans;
    const int index = int(scans.size()), count = int(work.thinned.size());
    scans.push_back(
        align::prepareScan(work.set.backend, std::exchange(work.thinned[index], {}), work.set.cell));
    if (index + 1 == count) {
        if (std::ranges::none_of(scans, &align::Scan::usable))
            throw Error({.code = "too_few_points",
                         .subject = "The scans",
                         .cause = "none has enough points to form a surface",
                         .remedy = "Give scans of a few hundred points or more."});
        std::vector<align::ScanPair> given;
        for (const AlignStart& start : work.starts)
            given.push_back(align::pairOf(start.source, start.target));
        work.choice.emplace(work.set, given);
        nextPair();
    }
    return {.phase = "describe",
            .photo = index,
            .values = {{"points", scans.back().surface.points.count()},
                       {"roughness", scans.back().roughness},
                       {"facing", scans.back().facingConfidence}}};
}

void AlignSolver::nextPair() {
    const std::optional<align::ScanPair> pair = work_->choice->next(work_->assembly.groups);
    if (pair) work_->pair = *pair;
    phase_ = pair ? Phase::Search : Phase::Assemble;
}

StepRecord AlignSolver::search() {
    Work& work = *work_;
    const int source = work.pair.source, target = work.pair.target;
    std::vector<Candidate> starts;
    for (const AlignStart& start : work.starts) {
        if (start.source == source && start.target == target)
            starts = {{work.linkOf(start), StartKind::Given}};
        if (start.source == target && start.target == source)
            starts = {{work.linkOf(start).reversed(), StartKind::Given}};
    }
    if (starts.empty()) {
        for (const Rigid3d& pose :
             align::searchPoses(work.set.backend, work.set.scans[source], work.set.scans[target],
                                work.set.cell, options_.guesses, options_.seed))
            starts.push_back({{source, target, pose}});
        starts.push_back({work.linkOf({source, target}), StartKind::AsItLies});
    }
    work.icp.emplace(work.set, starts);
    phase_ = Phase::Icp;
    return {.phase = "search", .values = {{"guesses", starts.size()}}};
}

StepRecord AlignSolver::judge() {
    constexpr float kFirmOverlap = 0.4f, kFirmAgreement = 0.9f;  // Well beyond what chance gives.
    Work& work = *work_;
    const std::vector<Candidate> judged = work.icp->judged();
    const std::size_t before = work.candidates.size();
    for (const Candidate& candidate : judged)
        if (align::isCredible(candidate, options_)) work.candidates.push_back(candidate);
    const bool linked = work.candidates.size() > before;
    const Candidate& best = linked ? work.candidates[before] : judged.front();
    const std::vector<int>& groups = work.assembly.groups;
    if (linked && best.fit.overlap > kFirmOverlap && best.fit.agreement() > kFirmAgreement &&
        groups[best.link.source] != groups[best.link.target])
        work.assembly.join(best);
    nextPair();
    return {
        .phase = "judge",
        .values = {
            {"overlap", best.fit.overlap}, {"agreement", best.fit.agreement()}, {"linked", linked ? 1 : 0}}};
}

StepRecord AlignSolver::assemble() {
    Work& work = *work_;
    work.assembly = align::assemble(work.set, work.candidates, options_);
    const auto sizeOf = [&](int group) {
        return work.set.scans[group].usable() ? work.assembly.members(group).size() : 0;
    };
    work.group = *std::ranges::max_element(work.assembly.groups, {}, sizeOf);
    work.joint.emplace(work.set, work.assembly, work.group);
    phase_ = Phase::Joint;
    return {.phase = "assemble", .values = {{"scans", sizeOf(work.group)}}};
}

StepRecord AlignSolver::takeAsTheyLie() {
    constexpr float kLandLike = 0.5f;  // The mean rise of the normals of land, which is seen from above.
    Work& work = *work_;
    const std::vector<align::Scan>& scans = work.set.scans;
    work.group = int(std::ranges::find_if(scans, &align::Scan::usable) - scans.begin());
    for (int scan = work.group; scan < std::ssize(scans); ++scan) {
        if (!scans[scan].usable()) continue;
        work.assembly.groups[scan] = work.group;
        work.assembly.groupFromScan[scan] = work.linkOf({scan, work.group}).targetFromSource;
        const std::vector<Vec3f> normals = scans[scan].surface.normals.download();
        float rise = 0;
        for (const Vec3f normal : normals) rise += normal.z / float(normals.size());
        if (rise < -kLandLike) work.assembly.sides[scan] = -1;
    }
    work.joint.emplace(work.set, work.assembly, work.group);
    phase_ = Phase::Finish;
    return {.phase = "assemble", .values = {{"scans", work.assembly.members(work.group).size()}}};
}

StepRecord AlignSolver::finish() {
    Work& work = *work_;
    const std::vector<align::Scan>& scans = work.set.scans;
    align::Assembly& assembly = work.assembly;
    // Floats hold the world, so its origin stays near the scans.
    constexpr float kFarthestRadii = 32;  // This costs 5 of their 24 bits.
    const Vec3d middle = scans[work.group].middle;
    if (norm(middle) > kFarthestRadii * scans[work.group].radius) alignment_.origin = middle;

    std::vector<float> votes(scans.size());
    for (std::size_t i = 0; i < scans.size(); ++i)
        votes[assembly.groups[i]] += assembly.sides[i] * scans[i].facingConfidence;
    for (std::size_t i = 0; i < scans.size(); ++i) {
        const int group = assembly.groups[i];
        if (votes[group] < 0 && !keepsPlaces_) assembly.sides[i] *= -1;
        const ScanFate fate = group == work.group                  ? ScanFate::Placed
                              : !scans[i].usable()                 ? ScanFate::TooFewPoints
                              : assembly.members(group).size() > 1 ? ScanFate::OtherGroup
                                                                   : ScanFate::FitsNowhere;
        const Rigid3d pose =
            fate == ScanFate::Placed
                ? Rigid3d{.translation = middle - alignment_.origin} * assembly.groupFromScan[i]
                : Rigid3d{.translation = scans[i].middle - alignment_.origin};
        alignment_.scans.push_back({fate, scans[i].middle, pose});
    }
    for (const auto& [link, start, fit] : work.joint->overlaps())
        if (fit.overlap >= align::kLeastOverlap)
            alignment_.overlaps.push_back(
                {link.target, link.source, fit.overlap, fit.residual, fit.unconstrained});
    phase_ = Phase::Done;
    return {.phase = "finish", .values = {{"pairs", alignment_.overlaps.size()}}};
}

DeviceCloud AlignSolver::sampleOf(int scan) const {
    const align::Surface& surface = work_->set.scans[scan].surface;
    std::vector<Vec3f> normals = surface.normals.download();
    for (Vec3f& normal : normals) normal *= work_->assembly.sides[scan];
    Backend& backend = work_->set.backend;
    return {surface.points.clone(),
            {backend, normals},
            {backend, std::vector<Rgba8>(normals.size())},
            surface.spacings.clone(),
            {backend, std::vector<float>(normals.size(), 1)}};
}

}  // namespace maquette
