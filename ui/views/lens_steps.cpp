#include "ui/views/lens_steps.h"

#include <QHeaderView>
#include <QScrollBar>

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {
namespace {

/// A zoom has a lens for each photo, so beyond this many they are folded.
constexpr int kMostUnfolded = 4;

struct Row {
    const char* name;
    float Lensf::*value;
    int decimals;
};
constexpr Row kRows[] = {{"Focal x, px", &Lensf::fx, 1},  {"Focal y, px", &Lensf::fy, 1},
                         {"Centre x, px", &Lensf::cx, 1}, {"Centre y, px", &Lensf::cy, 1},
                         {"k1", &Lensf::k1, 4},           {"k2", &Lensf::k2, 4},
                         {"k3", &Lensf::k3, 4},           {"k4", &Lensf::k4, 4},
                         {"p1", &Lensf::p1, 5},           {"p2", &Lensf::p2, 5}};

/// The photos that share a lens.
struct Group {
    Lensf lens;
    int firstPhoto = 0;
    std::size_t count = 0;
};

std::vector<Group> groupsOf(const CameraScene& scene) {
    std::vector<Group> groups;
    for (const SceneCamera& camera : scene.cameras) {
        if (camera.state == CameraState::Awaited) continue;
        const Lensf& lens = camera.glyph.lens;
        const auto same = std::ranges::find_if(groups, [&](const Group& group) {
            return std::ranges::all_of(
                kRows, [&](const Row& row) { return group.lens.*row.value == lens.*row.value; });
        });
        ++(same != groups.end() ? *same : groups.emplace_back(Group{lens, camera.glyph.photo})).count;
    }
    return groups;
}

const Lensf* lensIn(const SolvedCameras* result, int photo) {
    if (result == nullptr) return nullptr;
    const auto glyph = std::ranges::find(result->glyphs, photo, &CameraGlyph::photo);
    return glyph == result->glyphs.end() ? nullptr : &glyph->lens;
}

QString kindOf(const Lensf& lens) {
    return lens.model == LensModel::Spherical ? "Sphere" : lens.isWide() ? "Fisheye" : "Pinhole";
}

}  // namespace

LensSteps::LensSteps() {
    setAccessibleName("Lenses");
    setHeaderLabels({"Lens", "This step", "Result"});
    setSelectionMode(NoSelection);
    setIndentation(12);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const int column : {1, 2}) headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
}

void LensSteps::showLenses(const CameraScene& scene, const SolvedCameras* result, bool isStep,
                           const std::vector<Photo>& photos) {
    const int scrolled = verticalScrollBar()->value();
    clear();
    setColumnHidden(1, !isStep);
    const std::vector<Group> groups = groupsOf(scene);
    for (const auto& [lens, photo, count] : groups) {
        const QString name = photo >= 0 && photo < std::ssize(photos) ? toQt(photos[photo].name) : "";
        auto* head = new QTreeWidgetItem(
            this, {kindOf(lens) + " · " + (count == 1 ? name : toQt(counted(count, "photo")))});
        head->setToolTip(
            0, plainTip(QString("%1 × %2 pixels, as in %3").arg(lens.width).arg(lens.height).arg(name)));
        head->setFirstColumnSpanned(true);
        const Lensf* last = lensIn(result, photo);
        for (const auto& [title, value, decimals] : kRows) {
            if (lens.*value == 0 && (last == nullptr || last->*value == 0)) continue;
            auto* row = new QTreeWidgetItem(
                head, {title, QString::number(lens.*value, 'f', decimals),
                       last != nullptr ? QString::number(last->*value, 'f', decimals) : "–"});
            row->setForeground(0, theme::kMuted);
            for (const int column : {1, 2}) row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
        head->setExpanded(std::ssize(groups) <= kMostUnfolded || topLevelItemCount() == 1);
    }
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

}  // namespace maquette
