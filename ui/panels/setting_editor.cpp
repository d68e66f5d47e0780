#include "ui/panels/setting_editor.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QWheelEvent>

#include "core/pipeline/graph/settings.h"
#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// Scrolling past a setting must not change it.
class SteadyComboBox final : public QComboBox {
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

/// Leaves Export to the window, and Undo and Redo too once what was typed has been entered.
class SettingLine final : public QLineEdit {
    bool event(QEvent* event) override {
        if (event->type() != QEvent::ShortcutOverride) return QLineEdit::event(event);
        const auto* key = static_cast<QKeyEvent*>(event);
        const bool isOfHistory = key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo);
        const bool yields = key->keyCombination() == (Qt::CTRL | Qt::Key_E) || (isOfHistory && !isModified());
        return yields || QLineEdit::event(event);
    }
};

}  // namespace

SettingEditor::SettingEditor(const Setting& setting, std::function<void(const std::string&)> onChange) {
    const auto change = [onChange = std::move(onChange)](const QString& text) {
        onChange(text.toStdString());
    };
    QWidget* control = nullptr;
    if (setting.type == SettingType::Flag) {
        auto* box = new QCheckBox;
        connect(box, &QCheckBox::clicked, this, [change](bool isOn) { change(isOn ? "true" : "false"); });
        show_ = [box](const QString& value) { box->setChecked(value == "true"); };
        control = box;
    } else if (setting.type == SettingType::Choice) {
        auto* list = new SteadyComboBox;
        list->setFocusPolicy(Qt::TabFocus);
        for (const std::string& choice : setting.choices) list->addItem(toQt(choice));
        list->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        connect(list, &QComboBox::textActivated, this, change);
        show_ = [list](const QString& value) { list->setCurrentText(value); };
        control = list;
    } else {
        auto* line = new SettingLine;
        if (setting.type != SettingType::Text) line->setToolTip("From " + toQt(rangeOf(setting)));
        connect(line, &QLineEdit::editingFinished, this, [line, change] {
            if (!line->isModified()) return;
            line->setModified(false);
            change(line->text().trimmed());
        });
        show_ = [line](const QString& value) {
            if (!line->isModified()) line->setText(value);
        };
        control = line;
    }
    control->setAccessibleName(toQt(setting.key));
    layRow(this, {control});
    setFocusProxy(control);
    setValue(setting.get());
}

}  // namespace maquette
