#pragma once

#include <QWidget>
#include <functional>
#include <optional>

#include "core/features/options.h"

class QLabel;
class QSlider;

namespace maquette {

/// Tries out values of the setting that decides what the project's detector takes for a keypoint.
class ThresholdSlider : public QWidget {
public:
    /// `onApply` gets the setting's key and the value that is being tried.
    ThresholdSlider(std::function<void()> onMoved,
                    std::function<void(const std::string& key, const std::string& value)> onApply);

    /// A change of the saved detector or threshold ends the trial.
    void setSaved(FeatureOptions options);
    /// The saved options, with the value that is being tried.
    [[nodiscard]] FeatureOptions options() const;
    /// Empty while the slider rests at the saved value.
    [[nodiscard]] const std::string& trial() const { return trial_; }

private:
    struct Range {
        const char* key;
        double low, high;
    };
    [[nodiscard]] Range range() const;
    void endTrial();

    QLabel* name_;
    QSlider* slider_;
    QLabel* value_;
    QWidget* buttons_ = nullptr;
    FeatureOptions saved_;
    std::string savedKey_, savedValue_, trial_;
};

}  // namespace maquette
