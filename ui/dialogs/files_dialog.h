#pragma once

#include <QDialog>

#include "core/project/roles.h"
#include "ui/session/session.h"

class QLabel;
class QTreeWidget;

namespace maquette {

/// Every file in the project's folders with its role, which the user can change.
class FilesDialog : public QDialog {
public:
    FilesDialog(Session& session, QWidget* parent);

private:
    void read();
    void fill(const std::vector<FileRole>& files);
    void assign(Role role);

    Session& session_;
    QLabel* summary_;
    QTreeWidget* tree_;
    QWidget* buttons_;
};

}  // namespace maquette
