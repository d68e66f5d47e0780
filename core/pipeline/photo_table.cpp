#include "core/pipeline/photo_table.h"

#include <array>

#include "core/base/statistics.h"
#include "core/features/photo_quality.h"
#include "core/pipeline/stages/matches_stage.h"

namespace maquette {
namespace {

/// By the index in `Workspace::photos()`.
using Rows = std::map<int, PhotoRow*>;

void addMatches(const Reader& capture, const Rows& rows) {
    const auto pairs = capture.read(kPairs);
    if (!pairs) return;
    const Roster& roster = capture.rosterOf(kPairs);
    std::vector<int> counts(roster.size());
    for (const PhotoPair& pair : *pairs)
        for (const int number : {pair.first, pair.second}) counts.at(number) += int(pair.inliers.size());
    for (std::size_t number = 0; number < roster.size(); ++number)
        rows.at(roster[number])->matches = counts[number];
}

void addPoses(const Reader& capture, const Rows& rows, std::vector<LensRow>& lenses) {
    const auto model = capture.read(kPoses);
    if (!model) return;
    const Roster& roster = capture.rosterOf(kPoses);
    std::vector<int> counts(roster.size());
    std::vector<double> sums(roster.size());
    for (const TiePoint& point : model->points) {
        for (const Observation& seen : point.track) {
            const Vec3d inCamera = model->photos[seen.photo].cameraFromWorld * point.position;
            sums.at(seen.photo) +=
                norm(model->lensOf(seen.photo).residual(inCamera, seen.pixel.as<double>()));
            ++counts[seen.photo];
        }
    }
    for (int number = 0; number < int(roster.size()); ++number) {
        PhotoRow& row = *rows.at(roster[number]);
        if (!model->photos[number].placed) continue;
        if (row.fate == Fate::Waiting) row.fate = Fate::Placed;
        if (capture.kind().hasCameras) row.lens = addToLens(lenses, model->lensOf(number), row.photo);
        if (!model->points.empty()) row.points = counts[number];
        if (counts[number] > 0) row.errorPx = sums[number] / counts[number];
    }
}

}  // namespace

const char* nameOf(Fate fate) {
    return std::array{"waiting", "placed", "not_used", "disabled"}[std::size_t(fate)];
}

PhotoTable photoTableOf(const Workspace& workspace) {
    PhotoTable table;
    const InputEdits edits(workspace.project());
    for (const InputStatus& input : workspace.inputs()) {
        const Fate unused =
            edits.stateOf(input.name) == InputState::Disabled ? Fate::Disabled : Fate::NotUsed;
        table.photos.push_back({input.name, input.used ? Fate::Waiting : unused, input.reason, input.photo});
    }
    Rows rows;
    for (PhotoRow& row : table.photos) rows[row.photo] = &row;
    for (const Reader& capture : workspace.results().captures()) {
        if (capture.kind().hasPhotos) addMatches(capture, rows);
        addPoses(capture, rows, table.lenses);
    }
    return table;
}

int addToLens(std::vector<LensRow>& rows, const Lensd& lens, int photo) {
    const auto valuesOf = [](const Lensd& one) {
        return std::tie(one.fx, one.fy, one.cx, one.cy, one.k1, one.k2, one.width, one.height, one.model);
    };
    auto row =
        std::ranges::find_if(rows, [&](const LensRow& one) { return valuesOf(one.lens) == valuesOf(lens); });
    if (row == rows.end()) row = rows.insert(row, {lens});
    row->lens.spin = {};
    row->lens.travel = {};
    row->photos.push_back(photo);
    return int(row - rows.begin());
}

const char* kindOfLens(const Lensd& lens) {
    return !lens.isWide() ? "pinhole" : lens.model == LensModel::Fisheye ? "fisheye" : "spherical";
}

float crispnessOfFile(const std::filesystem::path& path) try {
    return qualityOf(loadPhoto({.path = path}, 2 * PhotoQuality::kLongSide)).crispness;
} catch (const Error&) {
    return -1;  // The stage that needs the photo reports it, with the cause.
}

std::vector<std::optional<double>> sharpnessAmong(const std::vector<float>& crispness) {
    std::vector<float> known = crispness;
    std::erase_if(known, [](float value) { return value < 0; });
    const double usual = known.empty() ? 0 : median(known);
    std::vector<std::optional<double>> shares;
    for (const float value : crispness)
        shares.push_back(value >= 0 && usual > 0 ? std::optional(value / usual) : std::nullopt);
    return shares;
}

}  // namespace maquette
