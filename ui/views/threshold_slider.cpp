#include "ui/views/threshold_slider.h"

#include <QSlider>
#include <cmath>

#include "core/pipeline/graph/settings.h"
#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kNotches = 120;

}  // namespace

ThresholdSlider::ThresholdSlider(std::function<void()> onMoved,
                                 std::function<void(const std::string&, const std::string&)> onApply)
    : name_(makeLabel("", "muted")), slider_(new QSlider(Qt::Horizontal)), value_(makeLabel("")) {
    slider_->setAccessibleName("Threshold");
    slider_->setRange(0, kNotches);
    slider_->setMinimumWidth(60);
    slider_->setMaximumWidth(150);
    slider_->setFocusPolicy(Qt::TabFocus);
    value_->setFixedWidth(42);
    QPushButton* apply = makeButton("Apply", [this, onApply] { onApply(range().key, trial_); });
    apply->setToolTip("Use this threshold for all photos");
    buttons_ = layRow(nullptr,
                      {apply, makeIconButton("reset", "Back to the saved threshold",
                                             [this, onMoved] {
                                                 endTrial();
                                                 onMoved();
                                             })},
                      4);
    layRow(this, {name_, slider_, value_, buttons_, nullptr}, 8, {6, 0, 0, 0});
    static_cast<QBoxLayout*>(layout())->setStretchFactor(slider_, 100);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    keepPlaceWhenHidden(*buttons_);

    connect(slider_, &QSlider::valueChanged, this, [this, onMoved](int notch) {
        const auto [key, low, high] = range();
        const double value = low * std::pow(high / low, double(notch) / kNotches);
        trial_ = (low >= 1 ? QString::number(qRound(value)) : QString::number(value, 'g', 2)).toStdString();
        value_->setText(toQt(trial_));
        buttons_->show();
        onMoved();
    });
}

ThresholdSlider::Range ThresholdSlider::range() const {
    switch (saved_.detector) {
    case DetectorKind::Dog: return {"features.contrast", 0.1, 30};
    case DetectorKind::Harris: return {"features.harris_min_response", 1e-9, 1e-2};
    default: return {"features.fast_threshold", 2, 200};
    }
}

void ThresholdSlider::setSaved(FeatureOptions options) {
    saved_ = options;
    for (const Setting& setting : options.settings()) {
        if (setting.key != range().key || (setting.key == savedKey_ && setting.get() == savedValue_))
            continue;
        savedKey_ = setting.key;
        savedValue_ = setting.get();
        name_->setText(titleOf(setting.key.substr(setting.key.find('.') + 1)));
        slider_->setToolTip(plainTip(toQt(setting.help)));
        endTrial();
    }
}

FeatureOptions ThresholdSlider::options() const {
    FeatureOptions options = saved_;
    if (!trial_.empty()) assign(options.settings(), {{savedKey_, trial_}});
    return options;
}

void ThresholdSlider::endTrial() {
    const auto [key, low, high] = range();
    const double value = std::max(toQt(savedValue_).toDouble(), low);
    const QSignalBlocker quiet(slider_);
    slider_->setValue(qRound(kNotches * std::log(value / low) / std::log(high / low)));
    trial_.clear();
    value_->setText(toQt(savedValue_));
    buttons_->hide();
}

}  // namespace maquette
