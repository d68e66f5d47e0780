#include <QDialog>
#include <QFileDialog>
#include <QGridLayout>
#include <QLineEdit>

#include "core/base/text.h"
#include "core/pipeline/edits/control.h"
#include "ui/measure/control.h"
#include "ui/measure/drawing.h"
#include "ui/measure/mark_tile.h"
#include "ui/session/titles.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

using State = ControlSpot::State;
constexpr int kColumns = 3, kTiles = 9;
constexpr double kCloseEnlargement = 14;
/// For each column. A prediction may be so far off that only the whole photo shows the target.
constexpr double kRoughEnlargements[kColumns] = {3, 1, 1};
enum Column { Name, Marks, Miss, Check };

QLineEdit* makeField(const QString& name, const QString& example) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    field->setPlaceholderText(example);
    return field;
}

class ControlDialog final : public QDialog {
public:
    ControlDialog(Session& session, QWidget* parent)
        : QDialog(parent),
          session_(session),
          worker_(1, [this](const ErrorInfo& error) { complain(error); }) {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Control points");
        resize(QSize(1280, 780).boundedTo(parent->size()));
        layRow(this, {makeTableSide(), makePhotoSide()}, 14, {12, 12, 12, 12});
        for (QPushButton* button : findChildren<QPushButton*>()) button->setAutoDefault(false);
        addAction("Undo", QKeySequence::Undo, this,
                  [this] { change([](Project& project, const Workspace&) { project.undo(); }); });
        addAction("Redo", QKeySequence("Ctrl+Shift+Z"), this,
                  [this] { change([](Project& project, const Workspace&) { project.redo(); }); });
        connect(&session, &Session::opened, this, &QDialog::close);
        connect(&session, &Session::workspaceChanged, this, [this] { loadTable(); });
        connect(&session, &Session::failed, this, [this](const ErrorInfo& error) { complain(error); });
        problem_->hide();
        showSpots();
        loadTable();
    }
    ~ControlDialog() override { worker_.abandon(); }

private:
    QWidget* makeTableSide() {
        connect(table_, &QTreeWidget::currentItemChanged, this, [this] { choosePoint(); });
        connect(table_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
            change([name = item->text(Name).toStdString(), isCheck = item->checkState(Check) == Qt::Checked](
                       Project& project, const Workspace&) {
                project.apply(controlRoleEdit(project, name, isCheck));
            });
        });
        table_->headerItem()->setToolTip(Check, "A check point is kept out of the fit, and so tests it");
        connect(place_, &QLineEdit::returnPressed, this, [this] { addPoint(); });
        name_->setFixedWidth(70);
        export_ = makeButton("Export…", [this] { exportPoints(); });
        remove_ = makeButton("Remove", [this] {
            change([name = chosen_](Project& project, const Workspace& workspace) {
                dropControlPoint(project, workspace, name);
            });
        });
        QWidget* side = layColumn(
            nullptr,
            {layRow(nullptr, {makeLabel("System", "muted"), system_}),
             layRow(nullptr, {makeButton("Import…", [this] { importPoints(); }), export_, nullptr, remove_}),
             table_, summary_, layRow(nullptr, {name_, place_, makeButton("Add", [this] { addPoint(); })}),
             problem_});
        side->setFixedWidth(340);
        return side;
    }

    QWidget* makePhotoSide() {
        auto* photos = new QWidget;
        auto* grid = new QGridLayout(photos);
        grid->setContentsMargins({});
        grid->setSpacing(4);
        for (int index = 0; index < kTiles; ++index) {
            MarkTile* tile = tiles_.emplace_back(new MarkTile(session_));
            tile->onMark = [this](const std::string& photo, std::optional<Vec2d> pixel) {
                mark({{photo, pixel}});
            };
            keepPlaceWhenHidden(*tile);
            grid->addWidget(tile, index / kColumns, index % kColumns);
        }
        earlier_ = makeIconButton("left", "Earlier photos", [this] { --page_, showSpots(); });
        later_ = makeIconButton("right", "Later photos", [this] { ++page_, showSpots(); });
        accept_ = makeButton(
            "", [this] { acceptProposals(); }, "primary");
        accept_->setAccessibleName("Accept the proposals");
        hint_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
        hint_->setMinimumHeight(2 * fontMetrics().lineSpacing());
        return layColumn(nullptr, {hint_, photos,
                                   layRow(nullptr, {earlier_, pages_, later_, nullptr, accept_,
                                                    makeButton("Close", [this] { close(); })})});
    }

    void complain(const ErrorInfo& error) {
        problem_->setText(Error(error).what());
        problem_->show();
    }

    /// Saves it, and fits the model again if its cameras are solved.
    void change(Session::Change edit) {
        problem_->hide();
        session_.edit(std::move(edit), [&session = session_] {
            const auto& stages = session.workspace()->stages();
            for (std::size_t i = 1; i < stages.size(); ++i)
                if (stages[i].stage->name == "georeference" && stages[i - 1].manifest &&
                    !stages[i].manifest && !session.activeRun())
                    session.run({.targets = {stages[i].name}});
        });
    }

    void mark(const std::vector<NamedMark>& marks) {
        change([marks, name = chosen_](Project& project, const Workspace& workspace) {
            project.apply(controlMarksEdit(workspace, name, marks));
        });
    }

    void acceptProposals() {
        std::vector<NamedMark> marks;
        for (const ControlSpot& spot : spots_.spots)
            if (spot.state == State::Proposed)
                marks.emplace_back(source_->photos()[spot.photo].name, spot.pixel);
        mark(marks);
    }

    void addPoint() {
        QString text = place_->text().simplified().replace(", ", " ").replace("; ", " ").replace(';', ' ');
        if (text.contains(' ')) text.replace(',', '.').replace(' ', ',');
        const auto numbers = parseNumbers(text.toStdString());
        if (!numbers || numbers->size() != 3)
            return complain(
                {.subject = "The coordinates",
                 .cause = "these are not three numbers",
                 .remedy = "Give the easting or longitude, the northing or latitude, and the height."});
        const ControlList added{
            system_->text().trimmed().toStdString(),
            {{name_->text().toStdString(), {numbers->at(0), numbers->at(1), numbers->at(2)}}}};
        change([added](Project& project, const Workspace& workspace) {
            project.apply(controlPointsEdit(workspace, added));
        });
    }

    void askForFile(const QString& title, const QString& filter, QFileDialog::AcceptMode mode,
                    const std::function<void(const QString&)>& use) {
        auto* dialog = new QFileDialog(this, title, besideProject(session_.workspace()->project()), filter);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setAcceptMode(mode);
        mode == QFileDialog::AcceptOpen ? dialog->setFileMode(QFileDialog::ExistingFile)
                                        : dialog->setDefaultSuffix("csv");
        connect(dialog, &QFileDialog::fileSelected, this, use);
        dialog->open();
    }

    void importPoints() {
        askForFile("Import control points", "Lists of points (*.txt *.csv *.tsv);;All files (*)",
                   QFileDialog::AcceptOpen, [this](const QString& path) {
                       change([&session = session_, path, system = system_->text().trimmed().toStdString()](
                                  Project& project, const Workspace& workspace) {
                           std::vector<Warning> warnings;
                           project.apply(controlImportEdit(workspace, toPath(path), system, warnings));
                           for (const Warning& warning : warnings)
                               QMetaObject::invokeMethod(&session,
                                                         [&session, warning] { session.warn(warning); });
                       });
                   });
    }

    void exportPoints() {
        askForFile("Export control points", "Coordinates and errors as .csv, marks as .txt (*.csv *.txt)",
                   QFileDialog::AcceptSave, [this](const QString& path) {
                       worker_.start([path, workspace = session_.workspace()]() -> Reply {
                           return writeControlTable(*workspace, toPath(path)), [] {};
                       });
                   });
    }

    void loadTable() {
        if (const auto workspace = session_.workspace())
            worker_.start([this, workspace]() -> Reply {
                return [this, table = controlTableOf(*workspace)] { showTable(table); };
            });
    }

    void showTable(const ControlTable& table) {
        const QSignalBlocker quiet(table_);
        points_ = table;
        while (table_->topLevelItemCount() > int(table.rows.size())) delete table_->topLevelItem(0);
        QTreeWidgetItem* current = nullptr;
        for (int index = 0; const ControlTable::Row& row : table.rows) {
            QTreeWidgetItem* item = index < table_->topLevelItemCount() ? table_->topLevelItem(index)
                                                                        : new QTreeWidgetItem(table_);
            ++index;
            item->setText(Name, toQt(row.point.name));
            item->setText(Marks, QString::number(row.point.marks.size()));
            item->setText(Miss, row.errorM ? QString::asprintf("%.3f m%s", norm(*row.errorM),
                                                               row.isLeftOut ? ", left out" : "")
                                           : "");
            item->setForeground(Miss, colorOf(row));
            const Vec3d at = row.point.position, error = row.errorM.value_or(Vec3d{});
            item->setToolTip(Name, QString::asprintf("%.12g, %.12g, %.12g", at.x, at.y, at.z));
            item->setToolTip(Miss, row.errorM ? QString::asprintf("East %.3f, north %.3f, up %.3f", error.x,
                                                                  error.y, error.z)
                                              : "");
            item->setCheckState(Check, row.isCheck ? Qt::Checked : Qt::Unchecked);
            if (row.point.name == chosen_ || current == nullptr) current = item;
        }
        table_->setCurrentItem(current);
        if (!table.rows.empty()) system_->setText(toQt(table.system)), system_->setCursorPosition(0);
        system_->setToolTip(plainTip(system_->text()));
        system_->setReadOnly(!table.rows.empty());
        for (QWidget* button : {export_, remove_}) button->setEnabled(!table.rows.empty());
        QStringList lines;
        for (const bool ofChecks : {false, true})
            if (const auto errorM = table.errorM(ofChecks))
                lines << QString::asprintf("%s points are off by %.3f m (RMS).",
                                           ofChecks ? "Check" : "Control", *errorM);
        summary_->setText(lines.empty() ? "Errors show once three points are marked and the model is fitted."
                                        : lines.join('\n'));
        choosePoint();
    }

    /// Changes with all that the spots depend on, and not with the fit.
    [[nodiscard]] std::string spotsKey() const {
        std::string key = chosen_;
        for (const StageStatus& status : session_.workspace()->stages())
            if (status.stage->name == "cameras" && status.manifest) key += versionOf(status);
        for (const ControlTable::Row& row : points_.rows) {
            key += std::to_string(row.point.position.x + 2 * row.point.position.y + 3 * row.point.position.z);
            for (const auto& [photo, pixel] : row.point.marks)
                key += std::to_string(photo) + std::to_string(pixel.x) + std::to_string(pixel.y);
        }
        return key;
    }

    void choosePoint() {
        if (!session_.workspace()) return;
        const std::string name =
            table_->currentItem() != nullptr ? table_->currentItem()->text(Name).toStdString() : "";
        if (std::exchange(chosen_, name) != name) {
            spots_ = {};
            page_ = 0;
        }
        if (std::exchange(key_, spotsKey()) == spotsKey()) return;
        isLoading_ = !name.empty();
        showSpots();
        if (name.empty()) return;
        worker_.start([this, name, key = key_, workspace = session_.workspace()]() -> Reply {
            return [this, key, workspace, spots = spotsOfControl(*workspace, name)] {
                if (key != key_) return;
                if (spots.spots.size() != spots_.spots.size()) page_ = 0;
                source_ = workspace;
                spots_ = spots;
                isLoading_ = false;
                showSpots();
            };
        });
    }

    [[nodiscard]] int countOf(State state) const {
        return int(std::ranges::count(spots_.spots, state, &ControlSpot::state));
    }

    /// Another point that is marked on the chosen one's target, or empty.
    [[nodiscard]] std::string twinOfChosen() const {
        constexpr double kSameTargetPx = 8;
        for (const ControlSpot& spot : spots_.spots)
            for (const ControlTable::Row& row : points_.rows)
                for (const auto& [photo, pixel] : row.point.marks)
                    if (spot.state == State::Marked && row.point.name != chosen_ && photo == spot.photo &&
                        norm(pixel - spot.pixel) < kSameTargetPx)
                        return row.point.name;
        return {};
    }

    [[nodiscard]] QString hint() const {
        if (chosen_.empty())
            return "Import a list of points, or add one. A list has a line \"name x y z\" for each.";
        if (isLoading_) return "Looking for " + toQt(chosen_) + "…";
        if (spots_.spots.empty()) return "The photos appear once the cameras are solved: press Run.";
        if (countOf(State::Unknown) > 0)
            return "Find " + toQt(chosen_) +
                   " in a photo and click it; the wheel zooms. Once two points are marked, the others are "
                   "predicted.";
        if (spots_.isRough)
            return "Click " + toQt(chosen_) +
                   " in one photo. The circles are predicted from its coordinates, and may be metres off.";
        if (const std::string twin = twinOfChosen(); !twin.empty())
            return "This target is marked as " + toQt(twin) +
                   " too, so one of the two is wrong. Ctrl+Z takes a mark back.";
        if (spots_.spots.size() == 1)
            return "No other placed photo shows " + toQt(chosen_) + ", and a point needs two to be used.";
        if (countOf(State::Marked) == 1 && countOf(State::Proposed) > 0)
            return "If the green sight is off the centre, click again: the proposals follow it. Then accept "
                   "them.";
        return "Click to set or move a mark; the right button removes it. Check the proposed spots, and "
               "accept them.";
    }

    void showSpots() {
        const int count = int(spots_.spots.size()), proposed = countOf(State::Proposed);
        for (int index = 0; index < kTiles; ++index) {
            const int at = page_ * kTiles + index;
            if (at < count)
                tiles_[index]->setSpot(
                    source_->photos()[spots_.spots[at].photo], spots_.spots[at],
                    spots_.isRough ? kRoughEnlargements[index % kColumns] : kCloseEnlargement);
            tiles_[index]->setVisible(at < count);
        }
        hint_->setText(hint());
        pages_->setText(count == 0 ? ""
                                   : QString("Photos %1 to %2 of %3")
                                         .arg(page_ * kTiles + 1)
                                         .arg(std::min(count, (page_ + 1) * kTiles))
                                         .arg(count));
        earlier_->setEnabled(page_ > 0);
        later_->setEnabled((page_ + 1) * kTiles < count);
        accept_->setText(proposed > 0 ? "Accept " + toQt(counted(proposed, "proposal")) : "Accept proposals");
        accept_->setEnabled(proposed > 0 && !isLoading_);
    }

    Session& session_;
    QTreeWidget* table_ = makeTable("Control points", {"Point", "Marks", "Error", "Check only"});
    QLineEdit* system_ = makeField("Coordinate system", "EPSG:25832 or WGS84 UTM 32N");
    QLineEdit* name_ = makeField("Name of the point", "Name");
    QLineEdit* place_ = makeField("Coordinates", "east north height");
    QLabel *summary_ = makeWrappedLabel(""), *problem_ = makeWrappedLabel("", "error");
    QLabel *hint_ = makeWrappedLabel("", ""), *pages_ = makeLabel("", "muted");
    QWidget *export_ = nullptr, *remove_ = nullptr, *earlier_ = nullptr, *later_ = nullptr;
    QPushButton* accept_ = nullptr;
    std::vector<MarkTile*> tiles_;
    ControlTable points_;
    std::string chosen_, key_;
    std::shared_ptr<const Workspace> source_;  ///< Whose photos `spots_` count.
    ControlSpots spots_;
    bool isLoading_ = false;
    int page_ = 0;
    Worker worker_;
};

}  // namespace

void openControlDialog(Session& session, QWidget* parent) {
    if (session.workspace()) (new ControlDialog(session, parent))->open();
}

}  // namespace maquette
