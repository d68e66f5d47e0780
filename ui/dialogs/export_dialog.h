#pragma once

#include <QDialog>

#include "core/pipeline/export.h"
#include "ui/session/session.h"

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace maquette {

inline constexpr const char* kExportJobTitle = "Export";

/// Chooses what to write where, and shows the command that does the same. It deletes itself when closed.
class ExportDialog : public QDialog {
public:
    ExportDialog(Session& session, QWidget* parent);

private:
    struct Row {
        const Export* product;
        QCheckBox* wanted;
        QLineEdit* path;
    };

    [[nodiscard]] QWidget* makeList();
    void addRow(QGridLayout& grid, const Export& product);
    void recall();
    void remember(const ExportRequest& wanted) const;
    void browse(const Row& row);
    [[nodiscard]] ExportRequest request() const;
    /// Whether a row is ticked whose stage is on request, and has yet to run.
    [[nodiscard]] bool needsRun() const;
    void refresh();
    /// Asks before anything is replaced.
    void confirm();
    void start(const ExportRequest& wanted);

    Session& session_;
    std::vector<Row> rows_;
    QStringList stale_;  ///< The titles of those that would have been ticked.
    QComboBox* up_;
    QComboBox* unit_;
    QComboBox* coordinates_;
    QPlainTextEdit* command_;
    QLabel* problem_;
    QPushButton* export_;
};

}  // namespace maquette
