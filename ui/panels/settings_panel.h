#pragma once

#include <QLabel>
#include <QScrollArea>

#include "ui/session/session.h"

namespace maquette {

class SettingEditor;

/// The selected stage's settings, made from their declarations.
class SettingsPanel : public QScrollArea {
public:
    explicit SettingsPanel(Session& session);

private:
    struct Row {
        std::string key, defaultValue;
        SettingEditor* editor;
        QWidget* reset;
        QLabel* branchNote;
    };

    void rebuild();
    [[nodiscard]] QWidget* makeRow(const DeclaredSetting& declared);
    void showValues();

    Session& session_;
    std::string stage_;
    std::vector<Row> rows_;
};

/// The one setting that everybody meets, for the tool bar. It is empty in a project that has no quality.
[[nodiscard]] QWidget* makeQualityChooser(Session& session);

/// Saves one setting as an edit, unless it has that value already.
void changeSetting(Session& session, const std::string& key, const std::string& value);

}  // namespace maquette
