#pragma once

#include <QWidget>

#include "core/base/setting.h"

namespace maquette {

/// The control for a declared setting: a check box, a list or a line of text. It is named by the key.
class SettingEditor : public QWidget {
public:
    /// `onChange` gets what the user chose, unchecked.
    SettingEditor(const Setting& setting, std::function<void(const std::string&)> onChange);
    void setValue(const std::string& value) { show_(QString::fromStdString(value)); }

private:
    std::function<void(const QString&)> show_;
};

}  // namespace maquette
