#include <QCheckBox>
#include <QLineEdit>

#include "core/measure/units.h"
#include "core/pipeline/edits/bars.h"
#include "core/pipeline/frames.h"
#include "ui/measure/drawing.h"
#include "ui/measure/tools.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

class ScaleTool final : public EditTool {
public:
    explicit ScaleTool(Context context)
        : EditTool(std::move(context)),
          worker_(1, [this](const ErrorInfo& error) { context_.session.tell(error); }) {
        length_->setAccessibleName("True distance");
        length_->setPlaceholderText("300 mm, 1.5 m, 12 in");
        connect(length_, &QLineEdit::returnPressed, this, [this] { addBar(); });
        connect(overrule_, &QCheckBox::toggled, this, [this] { present(); });
        connect(table_, &QTreeWidget::itemSelectionChanged, this, [this] { present(); });
        add_ = makeButton(
            "", [this] { addBar(); }, "primary");
        remove_ = makeButton("Remove the bar", [this] { removeBar(); });
        entry_ = layRow(nullptr, {length_, add_});
        layColumn(this, {hint_, warning_, overrule_, entry_, table_, remove_}, 4, {0, 4, 0, 4});
        setFixedWidth(340);
        connect(&context_.session, &Session::workspaceChanged, this, [this] { load(); });
        load();
        fitToRows(*table_);
        present();
    }
    ~ScaleTool() override { worker_.abandon(); }

    void click(QPointF position) override {
        const std::optional<Vec3f> point = viewport().pick(position);
        if (!point) return hint_->setText("Nothing of the model is there.");
        if (picked_.size() == 2) picked_.clear();
        clickings_[picked_.size()] = clickDeviationOf(viewport(), *point);
        picked_.push_back(*point);
        present();
        if (picked_.size() == 2) length_->setFocus();
    }

    void paint(QPainter& painter) override {
        for (int number = 0; const ScaleBar& bar : bars_)
            paintPath(painter, viewport(), {bar.a, bar.b}, theme::kGood, QString("Bar %1").arg(++number));
        paintPath(painter, viewport(), ends(), theme::kWarning, "");
    }

private:
    [[nodiscard]] std::vector<Vec3d> ends() const {
        std::vector<Vec3d> points;
        for (const Vec3f point : picked_)
            points.push_back(viewport().displayFrame().toDisplay(point).as<double>());
        return points;
    }

    void load() {
        if (const auto workspace = context_.session.workspace())
            worker_.start([this, workspace]() -> Reply {
                return [this, bars = scaleBarsOf(*workspace),
                        isOnMap = isWorldOnTheMap(*workspace) && !overrulesTheMap(workspace->project())] {
                    bars_ = bars;
                    isOnMap_ = isOnMap;
                    table_->clear();
                    for (int number = 0; const ScaleBar& bar : bars_)
                        new QTreeWidgetItem(
                            table_,
                            {QString::number(++number), toQt(measure::amountText(bar.lengthM, 0, 1, true)),
                             bars_.size() > 1 ? toQt(residualText(bar)) : "needs a second bar"});
                    fitToRows(*table_);
                    present();
                };
            });
    }

    void present() {
        const bool isComplete = picked_.size() == 2;
        hint_->setText(isComplete
                           ? "Now " + viewport().displayFrame().lengthText(norm(picked_[1] - picked_[0])) +
                                 ". True distance:"
                           : "Click two points whose distance you know.");
        entry_->setVisible(isComplete);
        warning_->setVisible(isOnMap_);
        overrule_->setVisible(isOnMap_);
        add_->setText(bars_.empty() ? "Set scale" : "Add bar");
        add_->setEnabled(!isOnMap_ || overrule_->isChecked());
        remove_->setVisible(!table_->selectedItems().empty());
        viewport().updateOverlay();
    }

    void addBar() {
        if (!add_->isEnabled() || picked_.size() != 2) return;
        const std::optional<double> metres = measure::parseLength(length_->text().toStdString());
        if (!metres || *metres <= 0) return hint_->setText("Give a length above 0, such as 300 mm:");
        const double share =
            std::hypot(clickings_[0], clickings_[1]) / std::sqrt(2.0) / norm(picked_[1] - picked_[0]);
        context_.session.edit([bar = ScaleBar{ends()[0], ends()[1], *metres, share * *metres}](
                                  Project& project, const Workspace& workspace) {
            project.apply(addBarEdit(workspace, frameOfResults(workspace), bar));
        });
        picked_.clear();
        length_->clear();
        viewport().setFocus();
        present();
    }

    void removeBar() {
        const int number = table_->indexOfTopLevelItem(table_->currentItem()) + 1;
        context_.session.edit([number](Project& project, const Workspace& workspace) {
            project.apply(removeBarEdit(workspace, number));
        });
    }

    QLabel* hint_ = makeLabel("");
    QLabel* warning_ = makeWrappedLabel(
        "This model has its scale from the map. Another scale takes it off the map, in every export.",
        "warning");
    QCheckBox* overrule_ = new QCheckBox("Overrule the map");
    QLineEdit* length_ = new QLineEdit;
    QTreeWidget* table_ = makeTable("Scale bars", {"Bar", "Length", "Residual"});
    QPushButton *add_, *remove_;
    QWidget* entry_;
    std::vector<Vec3f> picked_;  ///< In the world.
    double clickings_[2] = {};   ///< The deviation of each.
    std::vector<ScaleBar> bars_;
    bool isOnMap_ = false;
    Worker worker_;
};

}  // namespace

EditTool* makeScaleTool(EditTool::Context context) {
    return new ScaleTool(std::move(context));
}

}  // namespace maquette
