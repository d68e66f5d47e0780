#pragma once

#include <QDialog>

#include "ui/session/session.h"

class QLabel;
class QLineEdit;

namespace maquette {

/// Asks which of a stage's settings are to change from a step on, and saves that as a branch.
class BranchDialog : public QDialog {
public:
    /// The changes hold from `step` on. `onStarted` is called once the project follows the new branch.
    BranchDialog(Session& session, const std::string& stage, int step, Reply onStarted, QWidget* parent);

    void accept() override;

private:
    [[nodiscard]] QWidget* makeRow(const Setting& setting);
    [[nodiscard]] Branch branch() const;

    Session& session_;
    std::string stage_;
    int step_;
    Reply onStarted_;
    SettingValues changes_;
    QLineEdit* name_;
    QLabel* problem_;
};

}  // namespace maquette
