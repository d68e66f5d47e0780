#include "ui/dialogs/tie_dialog.h"

#include <QComboBox>
#include <QPainter>

#include "core/base/text.h"
#include "core/pipeline/edits/tie.h"
#include "ui/render/image_canvas.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/marks.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// The photo itself, then the others by how near they are in the list, the used ones first.
std::vector<int> likelyNeighbours(const Workspace& workspace, int photo) {
    std::vector<std::tuple<bool, int, int>> ranked;
    for (const InputStatus& input : workspace.inputs())
        if (input.photo >= 0)
            ranked.emplace_back(!input.used && input.photo != photo, std::abs(input.photo - photo),
                                input.photo);
    std::sort(ranked.begin(), ranked.end());
    std::vector<int> photos;
    for (const auto& rank : ranked) photos.push_back(std::get<2>(rank));
    return photos;
}

}  // namespace

class TieDialog::Pane final : public QWidget {
public:
    Pane(TieDialog& dialog, int photo, const QString& title)
        : session_(dialog.session_),
          photos_(session_.workspace()->photos()),
          choice_(new QComboBox),
          canvas_(new ImageCanvas(session_.transfer())) {
        for (const Photo& each : photos_) choice_->addItem(toQt(each.name));
        choice_->setCurrentIndex(photo);
        canvas_->setAccessibleName(title);
        canvas_->setCursor(Qt::CrossCursor);
        canvas_->onClick = [this, &dialog](QPointF position) {
            if (loaded_ && loaded_->extent().contains(canvas_->toWorld(position)))
                mark = canvas_->toWorld(position);
            dialog.refresh();
        };
        canvas_->paintOverlay = [this](QPainter& painter) { paintMarks(painter); };
        connect(choice_, &QComboBox::currentIndexChanged, this, [this, &dialog] {
            mark.reset();
            dialog.refresh();
        });
        layColumn(this, {choice_, canvas_});
    }

    [[nodiscard]] const std::string& name() const { return photos_[choice_->currentIndex()].name; }

    void refresh() {
        canvas_->updateOverlay();
        const auto loaded = session_.photos().photo(photos_[choice_->currentIndex()]);
        if (std::exchange(loaded_, loaded) == loaded) return;
        canvas_->setPlaceholder(loaded ? loaded->error : "Loading…");
        if (!loaded || !loaded->pixels) return canvas_->clearLayers();
        canvas_->setWorld(loaded->extent(), loaded->upright());
        canvas_->setLayer("Photo", layerOf(*loaded));
    }

    std::optional<QPointF> mark;

private:
    void paintMarks(QPainter& painter) const {
        int number = 0;
        for (const Tie& tie : editsOf<Tie>(session_.workspace()->project())) {
            ++number;
            const auto own = std::ranges::find(tie.marks, name(), &Tie::Mark::photo);
            if (own == tie.marks.end()) continue;
            const QPointF position = canvas_->toWidget({own->pixel.x, own->pixel.y});
            paintHandle(painter, position, theme::kGood);
            const QRectF tag(position + QPointF(8, -22), QSizeF(22, 16));
            painter.setPen(Qt::NoPen);
            painter.drawRoundedRect(tag, 4, 4);
            painter.setPen(theme::kCanvas);
            painter.drawText(tag, Qt::AlignCenter, QString::number(number));
        }
        if (mark) paintHandle(painter, canvas_->toWidget(*mark), theme::kWarning);
    }

    Session& session_;
    std::vector<Photo> photos_;
    QComboBox* choice_;
    ImageCanvas* canvas_;
    std::shared_ptr<const LoadedPhoto> loaded_;
};

TieDialog::TieDialog(Session& session, int photo, QWidget* parent)
    : QDialog(parent),
      session_(session),
      count_(makeLabel("", "muted")),
      add_(makeButton(
          "Add point", [this] { addPoint(); }, "primary")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Tie points");
    resize(1280, 600);
    const std::vector<int> photos = likelyNeighbours(*session.workspace(), photo);
    for (std::size_t i = 0; i < panes_.size(); ++i)
        panes_[i] = new Pane(*this, photos[i % photos.size()], QString("Photo %1").arg(i + 1));
    QWidget* pictures = layRow(nullptr, {panes_[0], panes_[1], panes_[2]});
    pictures->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    layColumn(
        this,
        {makeWrappedLabel(
             "Click the same spot in the photo to attach, on the left, and in two photos that are placed. "
             "Zoom in to be exact, and add six or more points spread over the photo."),
         pictures, layRow(nullptr, {count_, nullptr, makeButton("Done", [this] { accept(); }), add_}, 8)},
        10, {12, 10, 12, 12});
    add_->setDefault(true);
    connect(&session, &Session::loaded, this, &TieDialog::refresh);
    connect(&session, &Session::workspaceChanged, this, &TieDialog::refresh);
    refresh();
}

void TieDialog::refresh() {
    for (Pane* pane : panes_) pane->refresh();
    add_->setEnabled(std::count_if(panes_.begin(), panes_.end(),
                                   [](const Pane* pane) { return pane->mark.has_value(); }) >= 2);
    std::size_t ties = 0;
    for (const Tie& tie : editsOf<Tie>(session_.workspace()->project()))
        ties += std::ranges::count(tie.marks, panes_[0]->name(), &Tie::Mark::photo);
    count_->setText(toQt(counted(ties, "tie point") + " in " + panes_[0]->name()));
}

void TieDialog::addPoint() {
    std::vector<Tie::Mark> sightings;
    for (Pane* pane : panes_)
        if (const std::optional<QPointF> mark = std::exchange(pane->mark, {}))
            sightings.push_back({pane->name(), {mark->x(), mark->y()}});
    session_.edit(
        [sightings](Project& project, const Workspace&) { project.apply(tieEdit(project, sightings)); });
    refresh();
}

}  // namespace maquette
