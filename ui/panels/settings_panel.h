#pragma once

#include <QLabel>
#include <QScrollArea>

#include "ui/session/session.h"

class QLineEdit;
class QMenu;

namespace maquette {

class SettingEditor;

/// The selected stage's settings, or those of any stage that a search finds, made from their declarations.
class SettingsPanel : public QWidget {
public:
    explicit SettingsPanel(Session& session);

private:
    struct Row {
        DeclaredSetting declared;
        QWidget* whole;
        SettingEditor* editor;
        QWidget* reset;
        QLabel* note;
    };

    void rebuildSoon();
    void rebuild();
    [[nodiscard]] bool isBeingEdited() const;
    [[nodiscard]] std::vector<DeclaredSetting> wanted() const;
    [[nodiscard]] QWidget* makeRow(const DeclaredSetting& declared);
    [[nodiscard]] std::string ownerOf(const std::string& key) const;
    void change(const Setting& setting, const std::string& value);
    void showValues();

    Session& session_;
    QLineEdit* search_;
    QScrollArea* area_;
    std::string stage_;
    QString sought_;  ///< With `stage_`, what the rows were made for.
    std::vector<Row> rows_;
    std::map<std::string, QString> refusals_;
};

/// The one setting that everybody meets, for the tool bar. It is empty in a project that has no quality.
[[nodiscard]] QWidget* makeQualityChooser(Session& session);

/// The same as a submenu.
void addQualityMenu(QMenu& menu, Session& session);
/// Gives the selected stage's settings, but for the quality, their defaults again.
void resetSettings(Session& session);
/// Saves one setting as an edit, unless it has that value already.
void changeSetting(Session& session, const std::string& key, const std::string& value);

}  // namespace maquette
