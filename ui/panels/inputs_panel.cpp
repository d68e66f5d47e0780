#include "ui/panels/inputs_panel.h"

#include <QFileDialog>
#include <QListWidget>
#include <QPainter>
#include <QRegularExpression>
#include <QStyledItemDelegate>

#include "core/base/text.h"
#include "core/pipeline/project_files.h"
#include "core/project/relink.h"
#include "ui/dialogs/files_dialog.h"
#include "ui/dialogs/mask_dialog.h"
#include "ui/dialogs/tie_dialog.h"
#include "ui/session/titles.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kStateRole = Qt::UserRole, kPhotoRole = Qt::UserRole + 1;

/// Inputs differ in the end of their stems, so the folders and extensions go first, and then the start.
QString shortName(const QString& name, const QFontMetrics& metrics, int width) {
    if (metrics.horizontalAdvance(name) <= width) return name;
    static const QRegularExpression kExtensions(R"((\.[A-Za-z]\w*)+$)");
    return metrics.elidedText(name.section('/', -1).remove(kExtensions), Qt::ElideLeft, width);
}

/// Thumbnails are asked for as rows are painted, so only those on show are decoded.
class InputDelegate final : public QStyledItemDelegate {
public:
    InputDelegate(Session& session, QObject* parent) : QStyledItemDelegate(parent), session_(session) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return {120, 52}; }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        if (!session_.workspace()) return;
        painter->save();
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, option.widget);
        const QRect picture(option.rect.topLeft() + QPoint(5, 4), QSize(59, 44));
        const QRect words = option.rect.adjusted(74, 9, -4, -9);
        painter->setPen(theme::kText);
        painter->drawText(words, Qt::AlignTop,
                          shortName(index.data().toString(), option.fontMetrics, words.width()));
        painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
        painter->drawText(words, Qt::AlignBottom, index.data(kStateRole).toString());
        paintThumbnail(*painter, picture, index);
        painter->restore();
    }

private:
    void paintThumbnail(QPainter& painter, const QRect& area, const QModelIndex& index) const {
        const Photo picture = pictureOf(*session_.workspace(), index.data().toString().toStdString());
        const QImage image = picture.path.empty() ? QImage() : session_.photos().thumbnail(picture);
        QRectF frame({},
                     image.isNull() ? area.size() : image.size().scaled(area.size(), Qt::KeepAspectRatio));
        frame.moveCenter(QRectF(area).center());
        QBrush brush(theme::kRaised);
        if (!image.isNull()) {
            const double ratio = painter.device()->devicePixelRatioF();
            brush.setTextureImage(image.scaled((frame.size() * ratio).toSize(), Qt::IgnoreAspectRatio,
                                               Qt::SmoothTransformation));
            brush.setTransform(QTransform::fromTranslate(frame.x(), frame.y()).scale(1 / ratio, 1 / ratio));
        }
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setOpacity(index.data(kPhotoRole).toInt() >= 0 ? 1 : 0.3);
        painter.setPen(Qt::NoPen);
        painter.setBrush(brush);
        painter.drawRoundedRect(frame, 3, 3);
        if (image.isNull())
            theme::icon(picture.path.empty() ? "wireframe" : "photo", theme::kFaint)
                .paint(&painter, area.adjusted(10, 10, -10, -10));
    }

    Session& session_;
};

std::pair<QString, QColor> stateOf(const Workspace& workspace, const InputEdits& edits,
                                   const InputStatus& input) {
    if (edits.stateOf(input.name) == InputState::Disabled) return {"Disabled", theme::kFaint};
    if (!input.used) return {"Not used", theme::kWarning};
    const QString state =
        posesStage(workspace, input.photo < 0 ? kNone : workspace.photos()[input.photo].capture).manifest
            ? "Placed"
            : "Ready";
    const bool isMasked = input.photo >= 0 && !workspace.photos()[input.photo].maskPath.empty();
    return {isMasked ? state + " · masked" : state, theme::kMuted};
}

/// It looks at the disk only if the workspace has found some to be gone.
std::vector<std::string> missingIn(const Workspace& workspace) {
    for (const Warning& warning : workspace.warnings())
        if (warning.code == "missing_input") return missingInputs(workspace.project());
    return {};
}

}  // namespace

InputsPanel::InputsPanel(Session& session)
    : session_(session),
      list_(new QListWidget),
      summary_(makeLabel("", "muted")),
      reason_(makeWrappedLabel("", "warning")) {
    list_->setAccessibleName("Inputs");
    list_->setItemDelegate(new InputDelegate(session, list_));
    list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    list_->setUniformItemSizes(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    reason_->setContentsMargins(6, 4, 6, 4);
    summary_->setContentsMargins(6, 2, 6, 2);
    setFocusPolicy(Qt::TabFocus);
    setFocusProxy(list_);
    addEditActions();
    QWidget* buttons = layRow(nullptr, {}, 2);
    for (QAction* action : editActions()) {
        QToolButton* button = makeIconButton("add", action->text(), {});
        button->setDefaultAction(action);
        buttons->layout()->addWidget(button);
    }
    layColumn(this, {layRow(nullptr, {buttons, nullptr}), list_, reason_, summary_}, 3, {6, 0, 2, 4});

    connect(&session, &Session::workspaceChanged, this, &InputsPanel::refill);
    connect(&session, &Session::opened, this, &InputsPanel::refill);
    connect(&session, &Session::inputsPointedOut, this, &InputsPanel::pointOut);
    connect(&session, &Session::selectionChanged, this, &InputsPanel::followSelection);
    connect(&session, &Session::loaded, list_->viewport(), qOverload<>(&QWidget::update));
    connect(list_, &QListWidget::currentRowChanged, this, [this] {
        showCurrent();
        if (current() != nullptr) session_.selectPhotos(current()->photo);
    });
    connect(list_, &QListWidget::activated, this, [this] {
        if (current() != nullptr && current()->photo >= 0)
            emit session_.lookThroughRequested(current()->photo);
    });
    showCurrent();
}

void InputsPanel::addEditActions() {
    const auto add = [this](const char* icon, const char* name, QKeySequence keys, auto onTrigger) {
        QAction* action = list_->addAction(theme::icon(icon), name, keys, this, onTrigger);
        action->setShortcutContext(Qt::WidgetShortcut);
        return action;
    };
    add_ = add("add", "Add photos…", {}, [this] { choosePhotos(); });
    toggle_ =
        add("eye", "Disable", Qt::Key_D, [this] { editSelected(toggle_->text().toLower().toStdString()); });
    mask_ = add("brush", "Paint a mask…", {},
                [this] { (new MaskDialog(session_, current()->photo, window()))->open(); });
    tie_ = add("pin", "Add tie points…", {},
               [this] { (new TieDialog(session_, current()->photo, window()))->open(); });
    remove_ = add("trash", "Remove from the project", Qt::Key_Delete, [this] { editSelected("remove"); });
    files_ = add("folder", "Files and their roles…", {},
                 [this] { (new FilesDialog(session_, window()))->open(); });
}

QList<QAction*> InputsPanel::editActions() const {
    return list_->actions();
}

const InputStatus* InputsPanel::current() const {
    return list_->currentRow() >= 0 ? &inputs_[list_->currentRow()] : nullptr;
}

void InputsPanel::refill() {
    const QSignalBlocker quiet(list_);
    const std::shared_ptr<const Workspace>& workspace = session_.workspace();
    inputs_ = workspace ? workspace->inputs() : std::vector<InputStatus>();
    const std::vector<std::string> missing = workspace ? missingIn(*workspace) : std::vector<std::string>();
    while (list_->count() > int(inputs_.size())) delete list_->takeItem(list_->count() - 1);
    const InputEdits edits = workspace ? InputEdits(workspace->project()) : InputEdits(Project{});
    std::size_t unused = 0;
    for (int row = 0; row < int(inputs_.size()); ++row) {
        InputStatus& input = inputs_[row];
        const bool isMissing = std::find(missing.begin(), missing.end(), input.name) != missing.end();
        if (isMissing)
            input.reason =
                "The file has moved. Drop its new folder on the window, or use File › Locate the inputs.";
        QListWidgetItem* item = row < list_->count() ? list_->item(row) : new QListWidgetItem(list_);
        const auto [state, color] =
            isMissing ? std::pair(QString("Missing"), theme::kBad) : stateOf(*workspace, edits, input);
        item->setText(toQt(input.name));
        item->setToolTip(plainTip(toQt(input.name + '\n' + input.reason).trimmed()));
        item->setData(kStateRole, state);
        item->setData(kPhotoRole, input.photo);
        item->setData(Qt::ForegroundRole, color);
        unused += input.used ? 0 : 1;
    }
    const std::string noun = workspace ? inputNoun(workspace->captures()) : "photo";
    add_->setText("Add " + toQt(noun) + "s…");
    summary_->setText(toQt(counted(inputs_.size(), noun)) +
                      (unused > 0 ? QString(", %1 not used").arg(unused) : ""));
    if (list_->currentRow() < 0) list_->setCurrentRow(0);
    showCurrent();
}

void InputsPanel::showCurrent() {
    const InputStatus* input = current();
    const bool isDisabled =
        input != nullptr && session_.workspace()->project().stateOf(input->name) == InputState::Disabled;
    reason_->setText(input != nullptr ? toQt(input->reason) : "");
    reason_->setHidden(reason_->text().isEmpty());
    toggle_->setText(isDisabled ? "Enable" : "Disable");
    for (QAction* action : {add_, files_}) action->setEnabled(session_.workspace() != nullptr);
    for (QAction* action : {toggle_, remove_}) action->setEnabled(input != nullptr);
    for (QAction* action : {mask_, tie_})
        action->setEnabled(input != nullptr && input->photo >= 0 &&
                           session_.workspace()
                               ->captures()[session_.workspace()->photos()[input->photo].capture]
                               .kind->hasPhotos);
}

void InputsPanel::pointOut(const std::vector<std::string>& names) {
    auto command = QItemSelectionModel::ClearAndSelect;
    for (int row = int(inputs_.size()) - 1; row >= 0; --row)
        if (std::ranges::count(names, inputs_[row].name) > 0)
            list_->setCurrentRow(row, std::exchange(command, QItemSelectionModel::Select));
}

void InputsPanel::followSelection() {
    const int photo = session_.selection().photo;
    if (std::exchange(followedPhoto_, photo) == photo || (current() != nullptr && current()->photo == photo))
        return;
    for (int row = 0; row < int(inputs_.size()); ++row)
        if (inputs_[row].photo == photo) list_->setCurrentRow(row, QItemSelectionModel::ClearAndSelect);
}

void InputsPanel::editSelected(const std::string& kind) {
    std::vector<std::string> names;
    for (const QListWidgetItem* item : list_->selectedItems()) names.push_back(item->text().toStdString());
    if (names.empty()) names.push_back(current()->name);
    session_.edit([kind, names](Project& project, const Workspace&) {
        project.apply(photosEdit(project, kind, names));
    });
}

void InputsPanel::choosePhotos() {
    const QString start = besideProject(session_.workspace()->project());
    const QStringList paths = QFileDialog::getOpenFileNames(this, add_->text().chopped(1), start);
    if (!paths.isEmpty()) addToProject(session_, paths);
}

void tellReading(Session& session, const Reading& reading) {
    if (reading.files.size() > reading.inputs.size())
        session.tell(Severity::Note,
                     toQt(summaryOf(reading.files)) + " Edit › Files and their roles shows each.");
    for (const Warning& warning : reading.warnings) session.warn(warning);
}

void addToProject(Session& session, const QStringList& paths) {
    const auto reading = std::make_shared<Reading>();
    const auto note = std::make_shared<std::string>();
    session.edit(
        [note, reading, files = toPaths(paths)](Project& project, const Workspace&) {
            const auto noun = [&] { return inputNoun(capturesOf(project)); };
            if (const std::size_t found =
                    missingInputs(project).empty() ? 0 : relinkInputs(project, files).size())
                *note = "Found " + counted(found, noun()) + " again.";
            else if (const std::size_t added = applyReading(project, *reading = readFolders(files)))
                *note = "Added " + counted(added, noun()) + ".";
            else
                *note = "The project has those " + noun() + "s already.";
        },
        [note, reading, &session] {
            tellReading(session, *reading);
            session.photos().clear();  // What could not be read may be there now.
            emit session.loaded();
            session.tell(Severity::Note, toQt(*note));
        });
}

}  // namespace maquette
