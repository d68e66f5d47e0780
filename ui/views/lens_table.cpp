#include "ui/views/lens_table.h"

#include <QHeaderView>
#include <QScrollBar>

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {
namespace {

/// A zoom has a lens for each photo, so beyond this many they are folded.
constexpr int kMostUnfolded = 4;
enum Column { Name, Step, Result };

struct Row {
    const char* name;
    double Lensd::*value;
    int decimals;
};
constexpr Row kRows[] = {{"Focal x, px", &Lensd::fx, 1},  {"Focal y, px", &Lensd::fy, 1},
                         {"Centre x, px", &Lensd::cx, 1}, {"Centre y, px", &Lensd::cy, 1},
                         {"k1", &Lensd::k1, 4},           {"k2", &Lensd::k2, 4},
                         {"k3", &Lensd::k3, 4},           {"k4", &Lensd::k4, 4},
                         {"p1", &Lensd::p1, 5},           {"p2", &Lensd::p2, 5}};

const Lensd* lensIn(const std::vector<LensRow>& rows, int photo) {
    for (const LensRow& row : rows)
        if (std::ranges::count(row.photos, photo) > 0) return &row.lens;
    return nullptr;
}

}  // namespace

LensTable::LensTable() {
    setAccessibleName("Lenses");
    setHeaderLabels({"Lens", "Step", "Result"});
    setSelectionMode(NoSelection);
    setIndentation(12);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(Name, QHeaderView::Stretch);
    for (const int column : {Step, Result})
        headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
}

void LensTable::showLenses(const std::vector<LensRow>& result, const std::vector<LensRow>& step) {
    const int scrolled = verticalScrollBar()->value();
    clear();
    setColumnHidden(Step, step.empty());
    const std::vector<LensRow>& rows = step.empty() ? result : step;
    for (const auto& [lens, photos] : rows) {
        const QString title = QString("%1 · %2%3 · %4 · %5 × %6")
                                  .arg(topLevelItemCount() + 1)
                                  .arg(titleOf(kindOfLens(lens)), lens.rolls ? ", rolling" : "",
                                       toQt(counted(photos.size(), "photo")))
                                  .arg(lens.width)
                                  .arg(lens.height);
        auto* head = new QTreeWidgetItem(this, {title});
        head->setToolTip(Name, title);
        head->setFirstColumnSpanned(true);
        const Lensd* const last = lensIn(result, photos.front());
        for (const auto& [name, value, decimals] : kRows) {
            if (lens.*value == 0 && (last == nullptr || last->*value == 0)) continue;
            auto* row = new QTreeWidgetItem(
                head, {name, QString::number(lens.*value, 'f', decimals),
                       last != nullptr ? QString::number(last->*value, 'f', decimals) : "–"});
            row->setForeground(Name, theme::kMuted);
            for (const int column : {Step, Result})
                row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
        head->setExpanded(std::ssize(rows) <= kMostUnfolded || topLevelItemCount() == 1);
    }
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

}  // namespace maquette
