#include "ui/panels/lens_table.h"

#include <QHeaderView>
#include <QPainter>

#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/camera_scene.h"

namespace maquette {
namespace {

constexpr int kRefreshAfterMs = 100, kMostStepsDrawn = 40, kWayColumn = 7;
constexpr QSize kWaySize{96, 18};

QPixmap sparkline(const QList<double>& values, double pixelRatio) {
    QPixmap picture(kWaySize * pixelRatio);
    picture.setDevicePixelRatio(pixelRatio);
    picture.fill(Qt::transparent);
    const auto [least, most] = std::ranges::minmax(values);
    QPolygonF line;
    for (const double value : values)
        line << QPointF(2 + (kWaySize.width() - 4.0) * double(line.size()) / double(values.size() - 1),
                        2 + (kWaySize.height() - 4) * (most > least ? (most - value) / (most - least) : 0.5));
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme::kAccent, 1.5));
    painter.drawPolyline(line);
    return picture;
}

QStringList cellsOf(int number, const LensRow& row) {
    const Lensd& lens = row.lens;
    const auto fixed = [](double value, int decimals) { return QString::number(value, 'f', decimals); };
    return {QString::number(number),
            titleOf(kindOfLens(lens)) + (lens.rolls ? ", rolling" : ""),
            countText(double(row.photos.size())),
            QString("%1 × %2").arg(lens.width).arg(lens.height),
            fixed(lens.fx, 1) + (lens.fx != lens.fy ? ", " + fixed(lens.fy, 1) : "") + " px",
            fixed(lens.cx, 1) + ", " + fixed(lens.cy, 1),
            fixed(lens.k1, 4) + ", " + fixed(lens.k2, 4)};
}

}  // namespace

LensTable::LensTable(Session& session) : session_(session) {
    setAccessibleName("Lenses");
    setHeaderLabels({"Lens", "Kind", "Photos", "Size", "Focal length", "Centre", "Distortion k1, k2",
                     "Focal length over the steps"});
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    setRootIsDecorated(false);
    setSelectionMode(NoSelection);
    setIconSize(kWaySize);
    refresher_.setSingleShot(true);
    connect(&refresher_, &QTimer::timeout, this, &LensTable::refresh);
    for (const auto signal : {&Session::selectionChanged, &Session::progressed, &Session::loaded})
        connect(&session, signal, this, [this] {
            if (!refresher_.isActive()) refresher_.start(kRefreshAfterMs);
        });
}

void LensTable::setResult(std::vector<LensRow> lenses) {
    result_ = std::move(lenses);
    refresher_.start(0);
}

LensTable::Lenses LensTable::lensesOf(const StepRecord& step, const Roster& photos) const {
    const auto lenses = session_.transfer().read<Lensf>(arrayOf(step.snapshot, "lenses"));
    const auto states = session_.transfer().read<CameraState>(arrayOf(step.snapshot, "states"));
    Lenses placed;
    if (lenses.size() != photos.size() || states.size() != photos.size()) return placed;
    for (std::size_t number = 0; number < photos.size(); ++number)
        if (states[number] != CameraState::Awaited) placed[photos[number]] = lenses[number];
    return placed;
}

/// An even sample of the steps before that one, or of all if it is empty.
std::vector<LensTable::Lenses> LensTable::wayTo(const std::string& stage, const StepRecord& last) const {
    const StageSteps steps = session_.timeline()->steps(stage);
    std::vector<const StepRecord*> pictured;
    for (const StepRecord& step : steps.records) {
        if (last.snapshot && step.snapshot == last.snapshot) break;
        if (step.snapshot) pictured.push_back(&step);
    }
    std::vector<Lenses> way(std::min<std::size_t>(pictured.size(), kMostStepsDrawn));
    for (std::size_t place = 0; place < way.size(); ++place)
        way[place] = lensesOf(*pictured[place * pictured.size() / way.size()], steps.photos);
    return way;
}

void LensTable::refresh() {
    if (!session_.workspace()) return;
    const std::string& stage = session_.selection().stage;
    const bool isSolving = session_.workspace()->stage(stage).stage->name == "cameras";
    const StepRecord step = isSolving ? session_.shownStep() : StepRecord();
    std::vector<LensRow> rows = step.snapshot ? std::vector<LensRow>() : result_;
    for (const auto& [photo, lens] : lensesOf(step, session_.timeline()->photosOf(stage)))
        addToLens(rows, lens.as<double>(), photo);
    const std::vector<Lenses> way = isSolving ? wayTo(stage, step) : std::vector<Lenses>();

    while (topLevelItemCount() > int(rows.size())) delete takeTopLevelItem(topLevelItemCount() - 1);
    for (int index = 0; index < int(rows.size()); ++index) {
        QTreeWidgetItem* item = index < topLevelItemCount() ? topLevelItem(index) : new QTreeWidgetItem(this);
        const QStringList cells = cellsOf(index + 1, rows[index]);
        for (int column = 0; column < cells.size(); ++column) item->setText(column, cells[column]);
        QList<double> focals;
        for (const Lenses& lenses : way) {
            const auto photo =
                std::ranges::find_if(rows[index].photos, [&](int one) { return lenses.contains(one); });
            if (photo != rows[index].photos.end()) focals << lenses.at(*photo).fx;
        }
        focals << rows[index].lens.fx;
        const bool hasWay = focals.size() > 1;
        item->setIcon(kWayColumn, hasWay ? QIcon(sparkline(focals, devicePixelRatioF())) : QIcon());
        item->setText(kWayColumn,
                      hasWay ? QString("from %1").arg(focals.front(), 0, 'f', 1) : "Play the view Cameras");
        item->setForeground(kWayColumn, theme::kMuted);
    }
}

}  // namespace maquette
