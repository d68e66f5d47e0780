#include "core/pipeline/stages/markers.h"

#include "core/base/placed_photos.h"
#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/steady.h"
#include "core/project/soundness.h"

namespace maquette {
namespace {

TagSightings tagsIn(const Reader& capture, const Roster& roster) {
    TagSightings sightings(roster.size());
    const auto all = capture.read(kTags);
    if (!all) return sightings;
    const Roster& searched = capture.rosterOf(kTags);
    requireSound(all->size() == searched.size());
    for (std::size_t photo = 0; photo < roster.size(); ++photo)
        if (const int number = numberIn(searched, roster[photo]); number >= 0)
            sightings[photo] = (*all)[number];
    return sightings;
}

/// GPS is good to some metres, so on a smaller site tags give the better scale.
bool isSiteForGps(const SparseModel& model, double metresPerUnit) {
    constexpr double kLeastRadiusM = 15;
    const std::vector<Vec3d> centres = placedCentresIn(model);
    return metresPerUnit * radiusHolding(centres, medianPoint(centres), 0.9) > kLeastRadiusM;
}

}  // namespace

std::vector<std::vector<Mark>> tagTiesOf(const Reader& capture, const Roster& roster) {
    // Ties place a photo that its matches cannot, and one or two small squares would place it badly.
    constexpr std::size_t kFewestInAPhoto = 3;
    const TagSightings sightings = tagsIn(capture, roster);
    std::map<int, std::vector<Mark>> ofCorner;
    for (int photo = 0; photo < int(sightings.size()); ++photo) {
        if (sightings[photo].size() < kFewestInAPhoto) continue;
        for (const TagSighting& tag : sightings[photo])
            for (int corner = 0; corner < 4; ++corner)
                ofCorner[4 * tag.id + corner].push_back({photo, tag.corners[corner]});
    }
    std::vector<std::vector<Mark>> ties;
    for (auto& [corner, marks] : ofCorner)
        if (marks.size() >= 2) ties.push_back(std::move(marks));
    return ties;
}

void addTagMarks(ControlPoint& point, const Reader& capture, const Roster& roster) {
    const std::optional<int> id = tagNamed(point.name);
    if (!id) return;
    const TagSightings sightings = tagsIn(capture, roster);
    for (int photo = 0; photo < int(sightings.size()); ++photo)
        if (const auto tag = std::ranges::find(sightings[photo], *id, &TagSighting::id);
            tag != sightings[photo].end() && std::ranges::count(point.marks, photo, &Observation::photo) == 0)
            point.marks.push_back({photo, -1, tag->centre()});
}

bool placeByMarkers(StageContext& context, const Survey& survey) {
    const auto options = context.options<MarkerOptions>();
    if (!survey.control.empty() || (!context.read(kTags) && options.sizeM == 0)) return false;
    const Roster& roster = context.rosterOf(kPoses);
    SparseModel model = *context.read(kPoses);
    const MarkerFrame frame = markerFrameOf(model, tagsIn(context, roster), options);
    if (frame.markersFromModel && !survey.fixes.empty() && isSiteForGps(model, frame.markersFromModel->scale))
        return false;
    if (frame.finding) context.audit(*frame.finding);
    if (!frame.markersFromModel) return false;
    context.note("markers", frame.tagCount);
    context.note("marker_error_m", frame.errorM);
    transform(model, *frame.markersFromModel);
    keepFrame(context, model);
    writeCameras(context, std::move(model), roster);
    context.write(kTrueScale, 1);
    return true;
}

}  // namespace maquette
