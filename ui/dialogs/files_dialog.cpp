#include "ui/dialogs/files_dialog.h"

#include <QHeaderView>
#include <QPointer>
#include <QTreeWidget>

#include "core/pipeline/project_files.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// A path need not be text, so it is kept as bytes.
constexpr int kPathRole = Qt::UserRole;

}  // namespace

FilesDialog::FilesDialog(Session& session, QWidget* parent)
    : QDialog(parent),
      session_(session),
      summary_(makeWrappedLabel("Reading the folders…")),
      tree_(new QTreeWidget),
      buttons_(layRow(nullptr, {makeLabel("Take the selected files for", "muted")})) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Files and their roles");
    resize(860, 480);
    tree_->setAccessibleName("Files");
    tree_->setHeaderLabels({"Files", "Used", "Why"});
    tree_->setSelectionMode(QAbstractItemView::ExtendedSelection);
    tree_->setUniformRowHeights(true);
    tree_->header()->resizeSection(0, 300);
    tree_->header()->resizeSection(1, 60);
    for (const Role role : assignableRoles()) {
        QPushButton* button = makeButton(titleOf(nameOf(role)), [this, role] { assign(role); });
        button->setAutoDefault(false);
        buttons_->layout()->addWidget(button);
    }
    buttons_->setEnabled(false);
    layColumn(this,
              {summary_, tree_,
               layRow(nullptr, {buttons_, nullptr,
                                makeButton(
                                    "Close", [this] { accept(); }, "primary")})},
              10, {12, 10, 12, 12});
    connect(tree_, &QTreeWidget::itemSelectionChanged, this,
            [this] { buttons_->setEnabled(!tree_->selectedItems().isEmpty()); });
    connect(&session, &Session::opened, this, &QDialog::reject);
    read();
}

void FilesDialog::read() {
    session_.submit({.title = "Read the folders", .replaceKey = "files"}, this,
                    [this, workspace = session_.workspace()](JobControl&) -> Reply {
                        return [this, files = filesOf(workspace->project())] { fill(files); };
                    });
}

void FilesDialog::fill(const std::vector<FileRole>& files) {
    summary_->setText(
        files.empty()
            ? "The project's inputs lie in no folder of yours: they are frames of videos, or have moved."
            : toQt(summaryOf(files)));
    tree_->clear();
    for (const RoleGroup& group : groupsOf(files)) {
        const FileRole& first = *group.files.front();
        auto* row =
            new QTreeWidgetItem({toQt(group.title()), first.isUsed ? "Yes" : "No", toQt(first.reason)});
        for (int column = 0; column < row->columnCount(); ++column)
            row->setForeground(column, first.isUsed ? theme::kText : theme::kMuted);
        for (const FileRole* file : group.files)
            (new QTreeWidgetItem(row, {toQt(file->name)}))
                ->setData(0, kPathRole, QByteArray::fromStdString(file->path));
        tree_->addTopLevelItem(row);
    }
}

void FilesDialog::assign(Role role) {
    std::vector<std::filesystem::path> paths;
    for (const QTreeWidgetItem* item : tree_->selectedItems())
        for (int i = 0; i < std::max(item->childCount(), 1); ++i)
            paths.emplace_back((item->childCount() > 0 ? item->child(i) : item)
                                   ->data(0, kPathRole)
                                   .toByteArray()
                                   .toStdString());
    const auto warnings = std::make_shared<std::vector<Warning>>();
    session_.edit([=](Project& project, const Workspace&) { *warnings = assignRole(project, paths, role); },
                  [warnings, &session = session_, dialog = QPointer(this)] {
                      for (const Warning& warning : *warnings) session.warn(warning);
                      if (dialog) dialog->read();
                  });
}

}  // namespace maquette
