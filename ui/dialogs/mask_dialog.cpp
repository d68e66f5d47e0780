#include "ui/dialogs/mask_dialog.h"

#include <QActionGroup>
#include <QCheckBox>
#include <QFileDialog>
#include <QPointer>
#include <QScreen>
#include <QSlider>
#include <QToolBar>

#include "core/pipeline/edits/many_masks.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

QWidget* makeSlider(const QString& name, int& value, int least, int most) {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setRange(least, most);
    slider->setValue(value);
    slider->setFixedWidth(120);
    slider->setAccessibleName(name);
    QObject::connect(slider, &QSlider::valueChanged, slider, [&value](int chosen) { value = chosen; });
    return layRow(nullptr, {makeLabel(name, "muted"), slider}, 8, {8, 0, 8, 0});
}

}  // namespace

MaskDialog::MaskDialog(Session& session, int photo, QWidget* parent)
    : QDialog(parent),
      session_(session),
      canvas_(new ImageCanvas(session.transfer())),
      painter_(*canvas_),
      hint_(makeLabel("", "muted")),
      place_(makeLabel("", "muted")),
      problem_(makeWrappedLabel("", "warning")),
      wholeLens_(new QCheckBox("All photos of this lens")) {
    setAttribute(Qt::WA_DeleteOnClose);
    resize(QSize(960, 720).boundedTo(screen()->availableSize() - QSize(0, 40)));
    hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    canvas_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    wholeLens_->setToolTip(
        "Gives this mask to every photo of the same camera, size and zoom, in place of its own");
    layColumn(this, {makeTools(), hint_, canvas_, problem_, makePhotoRow()}, 8, {12, 6, 12, 12});
    painter_.onChanged = [this] { refresh(); };
    connect(&session, &Session::loaded, this, &MaskDialog::awaitPhoto);
    connect(&session, &Session::failed, this, [this](const ErrorInfo& error) {
        setEnabled(true);
        problem_->setText(Error(error).what());
        problem_->show();
    });
    goTo(session.workspace()->photos()[photo].name);
}

QToolBar* MaskDialog::makeTools() {
    auto* bar = new QToolBar;
    bar->setIconSize({18, 18});
    auto* tools = new QActionGroup(this);
    for (const auto& [name, key] : {std::pair{"Brush", Qt::Key_B},
                                    {"Polygon", Qt::Key_P},
                                    {"Wand", Qt::Key_W},
                                    {"Object", Qt::Key_O}}) {
        QAction* action = tools->addAction(bar->addAction(name));
        action->setShortcut(key);
        action->setCheckable(true);
    }
    showShortcutsInTips(*tools);
    tools->actions().front()->setChecked(true);
    bar->addSeparator();
    undo_ = bar->addAction(theme::icon("undo"), "Undo (Ctrl+Z)", QKeySequence::Undo, this,
                           [this] { painter_.undo(); });
    redo_ = bar->addAction(theme::icon("redo"), "Redo (Ctrl+Shift+Z)", QKeySequence("Ctrl+Shift+Z"), this,
                           [this] { painter_.redo(); });
    bar->addAction("Invert", Qt::Key_I, this, [this] { painter_.invert(); })->setToolTip("Invert (I)");
    bar->addAction("Clear", Qt::Key_C, this, [this] { painter_.clear(); })->setToolTip("Clear (C)");
    bar->addSeparator();
    QAction* size = bar->addWidget(makeSlider("Brush size", painter_.brushPx, 4, 160));
    QAction* tolerance = bar->addWidget(makeSlider("Tolerance", painter_.tolerance, 2, 100));
    tolerance->setVisible(false);
    connect(tools, &QActionGroup::triggered, this, [=, this](QAction* action) {
        const auto tool = MaskTool(tools->actions().indexOf(action));
        size->setVisible(tool == MaskTool::Brush);
        tolerance->setVisible(tool == MaskTool::Wand);
        painter_.setTool(tool);
    });
    return bar;
}

QWidget* MaskDialog::makePhotoRow() {
    const auto makeMover = [this](const char* icon, const QString& name, Qt::Key key, int direction) {
        QToolButton* button = makeIconButton(icon, name, [this, direction] { saveAndGo(direction); });
        addAction(name, key, button, &QToolButton::click);
        button->setToolTip(name + ", after saving this mask (" + QKeySequence(key).toString() + ')');
        return button;
    };
    previous_ = makeMover("left", "Previous photo", Qt::Key_PageUp, -1);
    next_ = makeMover("right", "Next photo", Qt::Key_PageDown, 1);
    QPushButton* saveButton = makeButton(
        "Save mask", [this] { save([this] { accept(); }); }, "primary");
    QWidget* row = layRow(nullptr,
                          {previous_, place_, next_, makeButton("Import…", [this] { importFile(); }),
                           makeButton("Import a folder…", [this] { importFolder(); }), nullptr, wholeLens_,
                           makeButton("Cancel", [this] { reject(); }), saveButton},
                          8);
    row->setParent(this);
    saveButton->setDefault(true);
    return row;
}

void MaskDialog::keyPressEvent(QKeyEvent* event) {
    if (!painter_.takeKey(*event)) QDialog::keyPressEvent(event);
}

const Photo* MaskDialog::neighbour(int direction) const {
    const std::vector<Photo>& photos = session_.workspace()->photos();
    const int own = int(std::ranges::find(photos, photo_.name, &Photo::name) - photos.begin());
    for (int index = own + direction; index >= 0 && index < std::ssize(photos); index += direction)
        if (photos[index].capture == photo_.capture) return &photos[index];
    return nullptr;
}

void MaskDialog::goTo(const std::string& name) {
    const std::vector<Photo>& photos = session_.workspace()->photos();
    const auto found = std::ranges::find(photos, name, &Photo::name);
    if (found == photos.end()) return reject();
    photo_ = *found;
    isLoaded_ = false;
    setWindowTitle("Mask of " + toQt(name));
    place_->setText(QString("%1 of %2")
                        .arg(std::ranges::count(photos.begin(), found + 1, photo_.capture, &Photo::capture))
                        .arg(std::ranges::count(photos, photo_.capture, &Photo::capture)));
    previous_->setEnabled(neighbour(-1) != nullptr);
    next_->setEnabled(neighbour(1) != nullptr);
    wholeLens_->setChecked(false);
    problem_->hide();
    canvas_->setPlaceholder("Loading…");
    canvas_->setFocus();
    painter_.setPhoto(nullptr);
    awaitPhoto();
}

void MaskDialog::saveAndGo(int direction) {
    if (const Photo* other = neighbour(direction)) save([this, name = other->name] { goTo(name); });
}

void MaskDialog::awaitPhoto() {
    const auto loaded = isLoaded_ ? nullptr : session_.photos().photo(photo_);
    if (!loaded) return;
    isLoaded_ = true;
    canvas_->setPlaceholder(loaded->error);
    painter_.setPhoto(loaded);
    if (const Photo* next = neighbour(1)) static_cast<void>(session_.photos().photo(*next));
}

void MaskDialog::refresh() {
    hint_->setText(painter_.hint());
    undo_->setEnabled(painter_.canUndo());
    redo_->setEnabled(painter_.canRedo());
}

void MaskDialog::apply(const std::function<Edit(const Project&)>& make, const Reply& then) {
    setEnabled(false);
    session_.edit([make](Project& project, const Workspace&) { project.apply(make(project)); },
                  [self = QPointer(this), then] {
                      if (!self) return;
                      self->setEnabled(true);
                      then();
                  });
}

void MaskDialog::save(const Reply& then) {
    const bool isForLens = wholeLens_->isChecked();
    if (!painter_.hasPhoto() || (!painter_.isChanged() && !isForLens)) return then();
    apply(
        [name = photo_.name, mask = painter_.mask(), isForLens](const Project& project) {
            const Edit edit = maskEdit(project, name, mask);
            return isForLens ? forWholeLens(project, edit) : edit;
        },
        then);
}

void MaskDialog::importFile() {
    const QString file =
        QFileDialog::getOpenFileName(this, "Import a mask: dark or transparent parts are ignored",
                                     toQt(photo_.path.parent_path().string()));
    if (file.isEmpty()) return;
    apply(
        [name = photo_.name, path = toPath(file),
         isForLens = wholeLens_->isChecked()](const Project& project) {
            const Edit edit = maskEdit(project, name, path);
            return isForLens ? forWholeLens(project, edit) : edit;
        },
        [this] { accept(); });
}

void MaskDialog::importFolder() {
    const QString folder = QFileDialog::getExistingDirectory(
        this, "Import masks that are named after their photos", toQt(photo_.path.parent_path().string()));
    if (folder.isEmpty()) return;
    apply([path = toPath(folder)](const Project& project) { return maskFolderEdit(project, path); },
          [this] {
              const Workspace& workspace = *session_.workspace();
              session_.tell(Severity::Note, QString("Masks were imported for %1 of %2 photos.")
                                                .arg(workspace.project().edits.back().photos.size())
                                                .arg(workspace.project().inputs.size()));
              accept();
          });
}

}  // namespace maquette
