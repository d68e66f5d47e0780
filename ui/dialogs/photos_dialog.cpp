#include "ui/dialogs/photos_dialog.h"

#include <QComboBox>
#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QListView>
#include <QPainter>
#include <QScreen>
#include <QSortFilterProxyModel>
#include <QStackedWidget>
#include <QStyledItemDelegate>
#include <QTabBar>

#include "core/base/text.h"
#include "core/pipeline/edits/recipe.h"
#include "ui/panels/photo_model.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/lens_table.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr const char* kDialogName = "Photos dialog";
constexpr QSize kTileSize{148, 142};

struct Limit {
    const char* title;
    int column;
    bool isUpper;
    const char* unit;
};
constexpr Limit kLimits[] = {{"Sharpness below", PhotoModel::kSharpness, true, "%"},
                             {"Matches below", PhotoModel::kMatches, true, "count"},
                             {"Points below", PhotoModel::kPoints, true, "count"},
                             {"Error above", PhotoModel::kError, false, "px"}};

class PhotoFilter final : public QSortFilterProxyModel {
public:
    struct Choice {
        QString name;
        int fate = -1;
        Limit limit = kLimits[0];
        std::optional<double> value;
    };

    using QSortFilterProxyModel::QSortFilterProxyModel;

    void choose(Choice choice) {
        choice_ = std::move(choice);
        invalidateFilter();
    }

private:
    bool filterAcceptsRow(int row, const QModelIndex&) const override {
        const auto cell = [&](int column, int role) { return sourceModel()->index(row, column).data(role); };
        if (!cell(PhotoModel::kName, Qt::DisplayRole)
                 .toString()
                 .contains(choice_.name, Qt::CaseInsensitive) ||
            (choice_.fate >= 0 && cell(PhotoModel::kFate, PhotoModel::kValueRole) != choice_.fate))
            return false;
        if (!choice_.value) return true;
        const QVariant own = cell(choice_.limit.column, PhotoModel::kValueRole);
        return own.isValid() &&
               (choice_.limit.isUpper ? own.toDouble() < *choice_.value : own.toDouble() > *choice_.value);
    }

    /// A photo without the figure comes last, in either order.
    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override {
        const auto valueOf = [&](const QModelIndex& index) {
            const QVariant value = index.data(PhotoModel::kValueRole);
            return value.isValid()                     ? value.toDouble()
                   : sortOrder() == Qt::AscendingOrder ? HUGE_VAL
                                                       : -HUGE_VAL;
        };
        return valueOf(left) < valueOf(right);
    }

    Choice choice_;
};

/// A thumbnail, the name, and the figure that the photos are sorted by.
class TileDelegate final : public QStyledItemDelegate {
public:
    TileDelegate(const PhotoModel& model, PhotoFilter& filter)
        : QStyledItemDelegate(&filter), model_(model), filter_(filter) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return kTileSize; }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        option.widget->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, option.widget);
        const QRect area = option.rect.adjusted(6, 6, -6, -40),
                    words = option.rect.adjusted(6, area.height() + 9, -6, -4);
        const int row = filter_.mapToSource(index).row();
        const QImage image = model_.thumbnail(row);
        QRect frame({}, image.size().scaled(area.size(), Qt::KeepAspectRatio));
        frame.moveCenter(area.center());
        painter->save();
        painter->setRenderHint(QPainter::SmoothPixmapTransform);
        painter->setOpacity(model_.table().photos[row].fate == Fate::Disabled ? 0.3 : 1);
        image.isNull() ? painter->fillRect(area, theme::kRaised) : painter->drawImage(frame, image);
        painter->setOpacity(1);
        painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());
        painter->drawText(
            words, Qt::AlignTop | Qt::AlignHCenter,
            option.fontMetrics.elidedText(index.data().toString(), Qt::ElideMiddle, words.width()));
        const int column = filter_.sortColumn();
        QString figure = index.siblingAtColumn(PhotoModel::kFate).data().toString();
        if (column >= PhotoModel::kSharpness && column <= PhotoModel::kLens)
            figure += " · " + index.siblingAtColumn(column).data().toString();
        painter->setPen(theme::kMuted);
        painter->drawText(words, Qt::AlignBottom | Qt::AlignHCenter, figure);
        painter->restore();
    }

private:
    const PhotoModel& model_;
    const PhotoFilter& filter_;
};

class PhotosDialog final : public QDialog {
public:
    PhotosDialog(Session& session, QWidget& window)
        : QDialog(&window),
          session_(session),
          model_(new PhotoModel(session, this)),
          filter_(new PhotoFilter(this)) {
        setAttribute(Qt::WA_DeleteOnClose);
        setObjectName(kDialogName);
        setWindowTitle("Photos and lenses");
        filter_->setSourceModel(model_);
        makeViews();
        auto* lenses = new LensTable;
        lenses->setFixedWidth(380);
        pages_->addWidget(layRow(nullptr, {lenses, nullptr}));
        layColumn(this, {makeHead(), pages_, makeFoot()}, 8, {12, 8, 12, 8});
        for (QPushButton* button : findChildren<QPushButton*>()) button->setAutoDefault(false);
        resize(QSize(940, 660).boundedTo(screen()->availableSize() - QSize(40, 60)));
        table_->setFocus();

        connect(model_, &PhotoModel::dataChanged, this, [this, lenses] {
            lenses->showLenses(model_->table().lenses);
            showCount();
        });
        connect(&session, &Session::opened, this, &QWidget::close);
        connect(&session, &Session::loaded, grid_->viewport(), qOverload<>(&QWidget::update));
    }

private:
    void makeViews() {
        table_->setAccessibleName("Table of photos");
        table_->setModel(filter_);
        table_->setRootIsDecorated(false);
        table_->setUniformRowHeights(true);
        table_->setSortingEnabled(true);
        table_->sortByColumn(PhotoModel::kName, Qt::AscendingOrder);
        table_->header()->setDefaultSectionSize(84);
        table_->header()->resizeSection(PhotoModel::kName, 180);
        grid_->setAccessibleName("Grid of photos");
        grid_->setModel(filter_);
        grid_->setSelectionModel(table_->selectionModel());
        grid_->setItemDelegate(new TileDelegate(*model_, *filter_));
        grid_->setViewMode(QListView::IconMode);
        grid_->setMovement(QListView::Static);
        grid_->setResizeMode(QListView::Adjust);
        grid_->setUniformItemSizes(true);
        for (QAbstractItemView* view : std::initializer_list<QAbstractItemView*>{table_, grid_}) {
            view->setSelectionMode(QAbstractItemView::ExtendedSelection);
            view->setSelectionBehavior(QAbstractItemView::SelectRows);
            pages_->addWidget(view);
            connect(view, &QAbstractItemView::activated, this, [this](const QModelIndex& index) {
                if (rowOf(index).fate == Fate::Placed) emit session_.lookThroughRequested(rowOf(index).photo);
            });
        }
        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this](const QModelIndex& index) {
                    if (index.isValid()) session_.selectPhotos(rowOf(index).photo);
                });
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                &PhotosDialog::showCount);
    }

    QWidget* makeHead() {
        auto* tabs = new QTabBar;
        tabs->setAccessibleName("Table or grid");
        tabs->setDrawBase(false);
        tabs->setUsesScrollButtons(false);
        for (const char* name : {"Table", "Grid", "Lenses"}) tabs->addTab(name);
        connect(tabs, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);

        auto *name = new QLineEdit, *value = new QLineEdit;
        auto *fate = new QComboBox, *limit = new QComboBox;
        name->setPlaceholderText("Name");
        name->setAccessibleName("Name filter");
        fate->setAccessibleName("Fate filter");
        limit->setAccessibleName("Figure filter");
        value->setAccessibleName("Limit");
        value->setFixedWidth(64);
        fate->addItem("Any fate");
        for (const Fate one : {Fate::Waiting, Fate::Placed, Fate::NotUsed, Fate::Disabled})
            fate->addItem(PhotoModel::titleOf(one));
        for (const Limit& one : kLimits) limit->addItem(one.title);
        const auto choose = [=, this] {
            const Limit& chosen = kLimits[limit->currentIndex()];
            value->setPlaceholderText(chosen.unit);
            const QString number = value->text().remove(chosen.unit).trimmed();
            filter_->choose(
                {name->text(), fate->currentIndex() - 1, chosen, parseNumber(number.toStdString())});
            showCount();
        };
        for (QLineEdit* line : {name, value}) connect(line, &QLineEdit::textChanged, this, choose);
        for (QComboBox* list : {fate, limit}) connect(list, &QComboBox::currentIndexChanged, this, choose);
        value->setPlaceholderText(kLimits[0].unit);
        return layRow(nullptr, {tabs, nullptr, makeSorter(), name, fate, limit, value});
    }

    QWidget* makeSorter() {
        auto* list = new QComboBox;
        list->setAccessibleName("Sort by");
        for (int column = 0; column < PhotoModel::kReason; ++column)
            list->addItem("By " +
                          model_->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString().toLower());
        // The worst photos come first.
        connect(list, &QComboBox::activated, this, [this](int column) {
            const bool isHighBad = column == PhotoModel::kError || column == PhotoModel::kFate;
            table_->sortByColumn(column, isHighBad ? Qt::DescendingOrder : Qt::AscendingOrder);
        });
        connect(table_->header(), &QHeaderView::sortIndicatorChanged, list, [list](int column) {
            list->setCurrentIndex(column == PhotoModel::kReason ? PhotoModel::kFate : column);
        });
        return list;
    }

    QWidget* makeFoot() {
        for (const char* kind : {"enable", "disable", "remove"})
            edits_->layout()->addWidget(makeButton(titleOf(kind), [this, kind] { editSelected(kind); }));
        return layRow(nullptr, {count_, nullptr,
                                makeButton("Select all shown", [this] { table_->selectAll(); }), edits_});
    }

    [[nodiscard]] const PhotoRow& rowOf(const QModelIndex& index) const {
        return model_->table().photos[filter_->mapToSource(index).row()];
    }

    [[nodiscard]] QModelIndexList selected() const {
        QModelIndexList cells = table_->selectionModel()->selectedIndexes();
        cells.removeIf([](const QModelIndex& cell) { return cell.column() > 0; });
        return cells;
    }

    void showCount() {
        const qsizetype chosen = selected().size();
        count_->setText(QString("%1 of %2 shown").arg(filter_->rowCount()).arg(model_->rowCount({})) +
                        (chosen > 0 ? QString(", %1 selected").arg(chosen) : ""));
        edits_->setEnabled(chosen > 0);
    }

    void editSelected(const std::string& kind) {
        std::vector<std::string> names;
        for (const QModelIndex& index : selected()) names.push_back(rowOf(index).name);
        session_.edit([kind, names](Project& project, const Workspace&) {
            project.apply(photosEdit(project, kind, names));
        });
    }

    Session& session_;
    PhotoModel* model_;
    PhotoFilter* filter_;
    QTreeView* table_ = new QTreeView;
    QListView* grid_ = new QListView;
    QStackedWidget* pages_ = new QStackedWidget;
    QLabel* count_ = makeLabel("", "muted");
    QWidget* edits_ = layRow(nullptr, {});
};

}  // namespace

void showPhotos(Session& session, QWidget& window) {
    auto* dialog = window.findChild<QDialog*>(kDialogName);
    if (dialog == nullptr || dialog->isHidden()) {
        delete dialog;
        dialog = new PhotosDialog(session, window);
        for (QAction* action : window.findChildren<QAction*>())
            if (action->objectName() == "undo" || action->objectName() == "redo") dialog->addAction(action);
    }
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
}

}  // namespace maquette
