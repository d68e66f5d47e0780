// `look` thins a rough model to cells, drops those that the depth maps see through, and weighs each by how
// central it is in the frames. `support` finds the planes and shallow domes under it. `choose` takes the
// connected piece with the most weight, which must have over half of it, and stands it up. The stage "cloud"
// later keeps what hangs together with that piece, so parts too thin for the rough model stay if they lie
// within the masks.
#include "core/object/finder.h"

#include <span>

#include "core/align/point_tree.h"
#include "core/align/thinning.h"
#include "core/base/cloud_snapshot.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/snapshot.h"
#include "core/base/statistics.h"
#include "core/object/stance.h"
#include "core/object/support.h"

namespace maquette {
namespace {

using object::Members;

/// In radii from the focus. What reaches this far is surroundings, since few frames hold it.
constexpr float kZone = 2;
constexpr std::size_t kFewestCells = 100, kSample = 20'000;

[[noreturn]] void refuse(const char* cause, const std::string& remedy) {
    throw Error({.code = "no_object",
                 .subject = "object.isolate",
                 .cause = cause,
                 .remedy = remedy + " Or set object.isolate=false, and crop the model.",
                 .fault = Fault::Job});
}

/// Positive for the outside of a thing, and negative for the inside of a room.
double outwardness(const object::Sketch& sketch, const Members& piece) {
    const Vec3f middle = medianPoint(sketch.positionsOf(piece));
    double sum = 0;
    for (const int point : piece)
        sum += dot(sketch.normals[point], normalized(sketch.positions[point] - middle));
    return sum / double(piece.size());
}

}  // namespace

object::Gaze requiredGaze(const SparseModel& cameras) {
    if (const std::optional<object::Gaze> gaze = object::Gaze::of(cameras)) return *gaze;
    refuse("the cameras do not go round one thing",
           "Go at least half way round the object, and keep it in the middle of the frame.");
}

ObjectFinder::ObjectFinder(Backend& backend, const DeviceCloud& cloud, object::DepthMaps maps,
                           const SparseModel& poses, std::optional<object::Gaze> gaze,
                           const ObjectOptions& options)
    : backend_(backend),
      cloud_(cloud),
      maps_(std::move(maps)),
      poses_(poses),
      gaze_(std::move(gaze)),
      options_(options) {}

StepRecord ObjectFinder::step(Watch watch) {
    require(!finished(), "a finished solver is not stepped");
    const Phase phase = phase_;
    phase == Phase::Look ? look() : phase == Phase::Support ? findSupports() : choose();
    phase_ = Phase(int(phase) + 1);
    StepRecord record{
        .phase = std::array{"look", "support", "choose"}[std::size_t(phase)],
        .progress = float(phase_) / float(Phase::Done),
        .values = {{"points", double((finished() ? members_.size() : sketch_.positions.size()))},
                   {"supports", double(found_.supports.size())}}};
    if (watch == Watch::Snapshots) record.snapshot = snapshotOf(backend_, picture());
    return record;
}

void ObjectFinder::look() {
    constexpr float kCellsInRadius = 100, kFootprintsInCell = 2;
    // Scans have no frames. What stands for one is this much wider than most of their points, and attention
    // falls off within it at this rate.
    constexpr float kFrameInSpreads = 1.5f, kFalloff = 4;
    constexpr double kMostPoints = 0.9;
    const std::vector<Vec3f> positions = cloud_.positions.download(), normals = cloud_.normals.download();
    const std::vector<float> footprints = cloud_.footprints.download();
    const std::vector<Vec3f> sample = thinned(positions, kSample);
    focus_ = gaze_ ? gaze_->focus.as<float>() : medianPoint(sample);
    radius_ = gaze_ ? float(gaze_->radius) : kFrameInSpreads * radiusHolding(sample, focus_, kMostPoints);
    std::vector<Vec3f> near, nearNormals;
    std::vector<float> sizes;
    for (std::size_t point = 0; point < positions.size(); ++point) {
        if (!(norm(positions[point] - focus_) < kZone * radius_)) continue;
        near.push_back(positions[point]);
        nearNormals.push_back(normals[point]);
        if (norm(positions[point] - focus_) < radius_) sizes.push_back(footprints[point]);
    }
    if (sizes.size() < kFewestCells)
        refuse("there is no surface where the cameras look",
               "Capture a matt and textured object, in the middle of the frame.");
    sketch_.cell = found_.cell =
        maxOf(radius_ / kCellsInRadius, kFootprintsInCell * median(thinned(sizes, kSample)));
    const align::Thinned cells = align::thin(near, nearNormals, sketch_.cell);
    const std::vector<std::uint8_t> isFree = object::seenThrough(cells.positions, sketch_.cell, maps_);
    for (std::size_t cell = 0; cell < isFree.size(); ++cell) {
        if (isFree[cell] != 0) continue;
        sketch_.positions.push_back(cells.positions[cell]);
        sketch_.normals.push_back(normalized(cells.normals[cell]));
    }
    sketch_.regards.resize(sketch_.positions.size());
    parallelRanges(sketch_.positions.size(), 4096, [&](std::size_t begin, std::size_t end) {
        for (std::size_t point = begin; point < end; ++point) {
            const Vec3f at = sketch_.positions[point];
            sketch_.regards[point] =
                gaze_ ? gaze_->regardOf(at)
                      : object::Gaze::Regard{1, std::exp(-kFalloff * squaredNorm((at - focus_) / radius_))};
        }
    });
}

std::vector<Members> ObjectFinder::piecesBefore(const std::vector<SupportPlane>& supports) const {
    Members before;
    for (int point = 0; point < int(sketch_.positions.size()); ++point)
        if (std::ranges::all_of(supports, [&](const SupportPlane& plane) {
                return plane.heightOf(sketch_.positions[point]) > plane.tolerance;
            }))
            before.push_back(point);
    std::vector<std::pair<double, Members>> ranked;
    for (Members& piece : object::piecesOf(sketch_.positions, before, sketch_.cell)) {
        const double attention = sketch_.attentionOn(piece);
        ranked.emplace_back(attention, std::move(piece));
    }
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
    std::vector<Members> pieces;
    for (auto& entry : ranked) pieces.push_back(std::move(entry.second));
    return pieces;
}

void ObjectFinder::findSupports() {
    // A step or a moulding reaches out less than the first asks. A further support is only believed if it is
    // large and all round, since a lid or a backrest also has the rest of its object before it.
    constexpr object::Bearing kFirst{.spare = 0.15f, .round = 0.5f, .gap = 0.3f}, kFurther{1, 0.75f, 0.3f};
    std::vector<SupportPlane>& planes = found_.supports;
    if (options_.support == SupportChoice::Auto) planes = object::backingPlanes(sketch_, radius_);
    std::vector<Vec3f> points;
    for (std::size_t count = 0; !planes.empty() && count != planes.size();) {
        count = planes.size();
        const std::vector<Members> pieces = piecesBefore(planes);
        points = pieces.empty() ? std::vector<Vec3f>() : sketch_.positionsOf(pieces.front());
        std::optional<std::pair<float, std::size_t>> worst;
        for (std::size_t index = 0; index < count; ++index) {
            const object::Bearing has =
                points.size() < kFewestCells ? object::Bearing{} : bearingOf(planes[index], sketch_, points);
            const object::Bearing needs = index == 0 ? kFirst : kFurther;
            if ((has.spare < needs.spare || has.round < needs.round || has.gap > needs.gap) &&
                (!worst || has.round <= worst->first))
                worst = {has.round, index};
        }
        if (worst) planes.erase(planes.begin() + std::ptrdiff_t(worst->second));
    }
    std::vector<Vec3f> ties;
    for (const TiePoint& tie : poses_.points) ties.push_back(tie.position.as<float>());
    for (SupportPlane& plane : planes) plane = fittedAround(plane, sketch_, points, ties, radius_);
    if (gaze_)
        std::ranges::stable_sort(planes, std::greater(), [&](const SupportPlane& plane) {
            return dot(plane.normal.as<double>(), gaze_->firstSide);
        });
}

bool ObjectFinder::isBounded(const Members& piece) const {
    // What goes on into the surroundings reaches the rim of the zone, or leaves most of the frames.
    constexpr double kMostAtRim = 0.01, kMostOutOfView = 0.5;
    constexpr float kRim = 0.9f * kZone, kMostFrames = 0.5f;
    const auto shareOf = [&](const auto& holds) {
        return double(std::ranges::count_if(piece, holds)) / double(piece.size());
    };
    return shareOf([&](int point) { return norm(sketch_.positions[point] - focus_) > kRim * radius_; }) <
               kMostAtRim &&
           shareOf([&](int point) { return sketch_.regards[point].inView < kMostFrames; }) < kMostOutOfView;
}

/// As with a diorama or a chess set: no piece is most of it, and the frames hold the base whole. Scans have
/// no frames, so there the pieces must fill the base.
bool ObjectFinder::isOneOfManyOnABase(const std::vector<Members>& pieces) const {
    constexpr double kMostOfAll = 0.6, kLeastFramed = 0.9, kLeastFilled = 0.4;
    constexpr float kNearlyAllFrames = 0.75f;
    Members all;
    for (const Members& piece : pieces)
        if (piece.size() >= kFewestCells) all.insert(all.end(), piece.begin(), piece.end());
    if (double(pieces.front().size()) > kMostOfAll * double(all.size())) return false;
    const Members whole = piecesBefore({}).front();
    const auto areaOf = [&](const Members& members) {
        return object::Footprint(sketch_.positionsOf(members), found_.supports.front().normal).area();
    };
    const auto framed = std::ranges::count_if(
        whole, [&](int point) { return sketch_.regards[point].inView > kNearlyAllFrames; });
    return gaze_ ? double(framed) > kLeastFramed * double(whole.size())
                 : areaOf(all) > kLeastFilled * areaOf(whole);
}

void ObjectFinder::choose() {
    // A room's is about -0.8, a ball's 1, and that of a thing that is all limbs or columns still above 0.
    constexpr double kLeastOutwardness = -0.1, kLeastAttention = 0.55;
    constexpr float kNearlyLevel = 0.97f;  // The cosine of 14°.
    std::vector<Members> pieces = piecesBefore(found_.supports);
    if (pieces.empty() || pieces.front().size() < kFewestCells)
        refuse("nothing stands out from the ground", "Capture the object from closer by.");
    std::optional<Vec3f> up;
    if (!found_.supports.empty()) up = found_.supports.front().normal;
    // A cushion's plane is less level than the way that the cameras were held.
    if (up && found_.supports.front().sag > 0 && gaze_ && up->z > kNearlyLevel) up = Vec3f{0, 0, 1};
    if (up && isOneOfManyOnABase(pieces)) {
        found_.supports.clear();
        pieces = piecesBefore({});
    }
    if (!isBounded(pieces.front()) || outwardness(sketch_, pieces.front()) < kLeastOutwardness)
        refuse("no thing stands free of its surroundings",
               "Stand the object on something flat, clear of walls and other things.");
    found_.up =
        up ? up->as<double>() : object::upWithoutSupport(sketch_.positionsOf(pieces.front()), poses_, gaze_);
    gather(pieces);
    double attention = 0;
    for (const Members& piece : pieces)
        attention += piece.size() >= kFewestCells ? sketch_.attentionOn(piece) : 0;
    if (sketch_.attentionOn(members_) < kLeastAttention * attention)
        refuse("several things stand where the cameras look", "Capture one at a time, or mask the others.");
}

/// A rough model falls apart at what is thin or bare. A piece that hangs in the air near the first must be
/// part of it, and so must one that stands beneath it.
void ObjectFinder::gather(const std::vector<Members>& pieces) {
    constexpr std::size_t kFewestOfAPiece = 12;
    constexpr float kWidestGap = 0.15f;  // Of the object's radius.
    // Above a support's tolerance. A piece that starts within the first stands on it, and one that also ends
    // within the second is only its unevenness.
    constexpr float kStandingCells = 2, kBumpCells = 4;
    members_ = pieces.front();
    const std::vector<Vec3f> body = sketch_.positionsOf(members_);
    const align::PointTree tree(body);
    const object::Footprint footprint(body, found_.up.as<float>());
    const float reach = kWidestGap * radiusHolding(body, medianPoint(body), 0.99);
    for (const Members& piece : std::span(pieces).subspan(1)) {
        if (piece.size() < kFewestOfAPiece) continue;
        const std::vector<Vec3f> points = sketch_.positionsOf(piece);
        const auto reaches = [&](const auto& holds) {
            return std::ranges::any_of(found_.supports, [&](const SupportPlane& plane) {
                return std::ranges::any_of(
                    points, [&](Vec3f point) { return holds(plane.heightOf(point) - plane.tolerance); });
            });
        };
        const bool stands = reaches([&](float height) { return height < kStandingCells * sketch_.cell; });
        if (stands && !reaches([&](float height) { return height > kBumpCells * sketch_.cell; })) continue;
        const auto isNear = [&](Vec3f point) { return tree.view().nearest(point, reach) >= 0; };
        if ((!stands || footprint.beyond(medianPoint(points)).second < 0) &&
            std::ranges::any_of(points, isNear) && isBounded(piece))
            members_.insert(members_.end(), piece.begin(), piece.end());
        else if (stands)
            found_.neighbours.insert(found_.neighbours.end(), points.begin(), points.end());
    }
    found_.points = sketch_.positionsOf(members_);
}

DeviceCloud ObjectFinder::picture(const Similarity& frame) const {
    constexpr Rgba8 kObject{245, 180, 70, 255}, kSupport{80, 130, 200, 255};
    const std::size_t count = sketch_.positions.size();
    std::vector<Vec3f> positions, normals;
    std::vector<Rgba8> colors;
    for (std::size_t point = 0; point < count; ++point) {
        const Vec3f at = sketch_.positions[point];
        const auto holds = [&](const SupportPlane& plane) {
            return std::abs(plane.heightOf(at)) <= plane.tolerance;
        };
        const auto grey = std::uint8_t(80 + 170 * std::sqrt(sketch_.regards[point].central));
        positions.push_back((frame * at.as<double>()).as<float>());
        normals.push_back(frame.rotation.as<float>() * sketch_.normals[point]);
        colors.push_back(std::ranges::any_of(found_.supports, holds) ? kSupport
                                                                     : Rgba8{grey, grey, grey, 255});
    }
    for (const int member : members_) colors[member] = kObject;
    return {{backend_, positions},
            {backend_, normals},
            {backend_, colors},
            {backend_, std::vector<float>(count, sketch_.cell)},
            {backend_, std::vector<float>(count, 1)}};
}

}  // namespace maquette
