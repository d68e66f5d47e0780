#include <QActionGroup>
#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>

#include "core/base/keypoint.h"
#include "core/features/photo_features.h"
#include "core/pipeline/stages/features_stage.h"
#include "ui/model/explanations.h"
#include "ui/panels/settings_panel.h"
#include "ui/render/image_canvas.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/branch_settings.h"
#include "ui/views/fetch.h"
#include "ui/views/marks.h"
#include "ui/views/threshold_slider.h"
#include "ui/views/tool_bar_fit.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

constexpr double kLeastRegionPx = 24;

/// Keypoints in the pixels of an image that covers `area` of the photo.
struct Found {
    std::shared_ptr<const void> source;
    ArrayRef keypoints, response;
    QRectF area;
    double imageWidth = 1;
};

/// Every step of the search in one photo, or in a region of it.
struct KeypointTrace {
    std::string photoHash;
    QRectF area;  ///< What was searched, in the photo's pixels.
    StageSteps steps;
};

/// The last photo stays in the back end's memory, so that another threshold costs only the search.
struct TracedPhoto {
    std::string key;
    DeviceImage<Rgba8> pixels;
};

Found foundIn(const StepRecord& step, const QRectF& area) {
    return {step.snapshot, arrayOf(step.snapshot, "keypoints"), arrayOf(step.snapshot, "response"), area,
            step.value("width", 1)};
}

class KeypointsView final : public AlgorithmView, private CanvasTool {
public:
    KeypointsView(Session& session, const std::string& stage)
        : AlgorithmView(session, stage),
          canvas_(new ImageCanvas(session.transfer())),
          threshold_(new ThresholdSlider([this] { tryOut(); },
                                         [&session](const std::string& key, const std::string& value) {
                                             changeSetting(session, key, value);
                                         })),
          stored_(session, *this, "Load keypoints"),
          trace_(session, *this, "Find keypoints") {
        setContent(canvas_);
        setFocusProxy(canvas_);
        offerFocus(Focus::OwnSteps, "This photo");
        canvas_->setAccessibleName("Keypoints");
        canvas_->paintOverlay = [this](QPainter& painter) { paintOverlay(painter); };
        addFitAction(*canvas_);
        regionAction_ = toolBar().addAction(theme::icon("crop"), "Search a region only (R)", Qt::Key_R, this,
                                            [this](bool isOn) { useRegion(isOn); });
        regionAction_->setCheckable(true);
        regionAction_->setIconText("Region");
        toolBar().widgetForAction(regionAction_)->setProperty(kHasSpareWord, true);
        toolBar().addSeparator();
        toolBar().addWidget(threshold_);
        backdrops_ = &addChoice({"Response", "Photo"}, [this](int index) { showsResponse_ = index == 0; });
    }

    std::vector<PlotSpec> plots() const override { return {{"keypoints", "Keypoints", PlotAxis::Total}}; }

private:
    std::shared_ptr<const StageSteps> ownSteps() const override {
        const std::shared_ptr<const KeypointTrace>& trace = trace_.value();
        return trace ? std::shared_ptr<const StageSteps>(trace, &trace->steps) : nullptr;
    }

    void refresh() override {
        const StepRecord step = stepWithPhoto();
        const int index = step.photo >= 0 ? step.photo : session().selection().photo;
        if (index >= int(workspace().photos().size())) return canvas_->clearLayers();
        const Photo& photo = workspace().photos()[index];
        const std::shared_ptr<const LoadedPhoto> loaded = session().photos().photo(photo);
        threshold_->setSaved(optionsOf<FeatureOptions>(workspace().project(), stage()));
        explain(explanationOf(stage(), cursorStep().phase));
        canvas_->setPlaceholder(loaded ? loaded->error : "Loading…");
        if (!loaded) return;
        if (!loaded->pixels) return canvas_->clearLayers();
        if (std::exchange(photoName_, photo.name) != photo.name) region_ = {};
        extent_ = loaded->extent();
        const bool isLeftOut = workspace().stage(stage()).manifest &&
                               numberIn(workspace().resultsAt(stage()).rosterOf(kFeatures), index) < 0;
        if (std::exchange(isLeftOut_, isLeftOut) != isLeftOut) canvas_->updateOverlay();
        const Found found = showsOwnSteps() || !step.snapshot ? findOwn(index, step) : foundIn(step, extent_);
        backdrops_->setVisible(found.response != nullptr);
        if (memo_.changes({loaded, found.source}, {double(showsResponse_)})) draw(*loaded, found);
    }

    /// The stored keypoints, or those of a search with what the user is trying out.
    Found findOwn(int index, const StepRecord& step) {
        const Photo& photo = workspace().photos()[index];
        const StageStatus& status = workspace().stage(stage());
        const std::string storedKey = status.recipe + photo.hash;
        if (status.manifest)
            stored_.want(storedKey, [current = session().workspace(), name = stage(), index](JobControl&) {
                const auto features = current->resultsAt(name).read(kFeatures, index);
                return features ? hostArray(features->keypoints) : nullptr;
            });
        if (showsOwnSteps()) {
            Key key(storedKey + threshold_->trial());
            key.add(region_.x()).add(region_.y()).add(region_.width()).add(region_.height());
            trace_.want(key.name(), tracing(photo));
        }
        const std::shared_ptr<const KeypointTrace>& trace = trace_.value();
        const std::shared_ptr<const ArrayRef> stored = stored_.valueFor(storedKey);
        const bool isTrial =
            !threshold_->trial().empty() || !region_.isEmpty() || !status.manifest || isLeftOut_;
        if (showsOwnSteps() && trace && trace->photoHash == photo.hash && (step.snapshot || isTrial))
            return foundIn(step.snapshot ? step : trace->steps.records.back(), trace->area);
        return {isLeftOut_ ? nullptr : stored, stored ? *stored : nullptr, nullptr, extent_, extent_.width()};
    }

    std::function<KeypointTrace(JobControl&)> tracing(const Photo& photo) const {
        return [&backend = session().backend(), traced = traced_, photo, region = region_,
                width = int(extent_.width()), options = threshold_->options()](JobControl& control) {
            if (const std::string key = photo.hash + std::to_string(options.maxSide); key != traced->key)
                *traced = {key, {backend, loadPhoto(photo, options.maxSide)}};
            FeatureTrace trace =
                traceFeatures(backend, traced->pixels, width, {region.left(), region.top()},
                              {region.right(), region.bottom()}, options, [&] { control.checkpoint(); });
            return KeypointTrace{
                photo.hash,
                QRectF(QPointF(trace.low.x, trace.low.y), QPointF(trace.high.x, trace.high.y)),
                {std::move(trace.steps)}};
        };
    }

    void draw(const LoadedPhoto& photo, const Found& found) {
        canvas_->setWorld(photo.extent(), photo.upright());
        canvas_->setLayer("Photo", backdropOf(photo));
        found.response&& showsResponse_ ? canvas_->setLayer("Response", responseLayer(found))
                                        : canvas_->removeLayer("Response");
        KeypointsLayer layer;
        layer.keypoints = found.keypoints;
        layer.imageSize = found.area.size() * found.imageWidth / found.area.width();
        layer.worldFromModel.translate(float(found.area.x()), float(found.area.y()));
        layer.worldFromModel.scale(float(found.area.width() / found.imageWidth));
        layer.scale = {"Keypoint radius", "px", 0, extent_.width() > 1600 ? 30.0f : 12.0f, Ramp::Error};
        canvas_->setLayer("Keypoints", layer);
        count_ = found.source ? countOf(found.keypoints) : -1;
    }

    ImageLayer responseLayer(const Found& found) const {
        std::vector<float> sample = session().transfer().read<float>(found.response, Transfer::kSampleSize);
        std::sort(sample.begin(), sample.end());
        const float high = sample[sample.size() * 99 / 100];
        const bool isHarris = threshold_->options().detector == DetectorKind::Harris;
        ImageLayer layer;
        layer.pixels = found.response;
        layer.content = ImageContent::Values;
        layer.area = found.area;
        layer.scale = {"Response", isHarris ? "Harris score" : "grey levels", 0, high > 0 ? high : 1,
                       Ramp::Grey};
        return layer;
    }

    void paintOverlay(QPainter& painter) const {
        if (canvas_->layerNames().isEmpty()) return;
        if (!region_.isEmpty()) {
            QPainterPath outside;
            for (const QRectF& box : {extent_, region_})
                outside.addRect(canvas_->widgetFromWorld().mapRect(box));
            painter.fillPath(outside, theme::withAlpha(theme::kCanvas, 0.55f));
            painter.setPen(QPen(theme::kWarning, 1.5));
            painter.drawRect(canvas_->widgetFromWorld().mapRect(region_));
        }
        QString text = toQt(photoName_);
        if (count_ >= 0) text += "  ·  " + countText(count_) + (count_ == 1 ? " keypoint" : " keypoints");
        if (count_ > 0 && count_ == threshold_->options().maxCount) text += ", the most that are kept";
        QRectF tag = paintTag(painter, {12, 10}, text);
        if (isLeftOut_)
            tag = paintTag(painter, tag.topRight() + QPointF(6, 0), "Left out as blurred", theme::kWarning);
        if (regionAction_->isChecked() && region_.isEmpty())
            paintTag(painter, tag.topRight() + QPointF(6, 0), "Drag a box on the photo", theme::kWarning);
    }

    /// A trial has its own steps, so the timeline leaves the stage's.
    void tryOut() {
        if (!isFocused()) session().selectStep(Selection::kNewest);
        setFocused(true);
        invalidate();
        canvas_->updateOverlay();
    }

    void useRegion(bool isOn) {
        canvas_->setTool(isOn ? this : nullptr);
        region_ = {};
        tryOut();
    }

    bool press(const QMouseEvent& event) override {
        anchor_ = canvas_->toWorld(event.position());
        return true;
    }

    void drag(QPointF position) override {
        const QRectF box = QRectF(anchor_, canvas_->toWorld(position)).normalized() & extent_;
        region_ = std::min(box.width(), box.height()) < kLeastRegionPx ? QRectF() : box;
        tryOut();
    }

    void release(QPointF position) override { drag(position); }

    ImageCanvas* canvas_;
    ThresholdSlider* threshold_;
    QAction* regionAction_ = nullptr;
    QActionGroup* backdrops_ = nullptr;
    std::shared_ptr<TracedPhoto> traced_ = std::make_shared<TracedPhoto>();
    Fetch<ArrayRef> stored_;
    Fetch<KeypointTrace> trace_;
    Memo memo_;
    std::string photoName_;
    QRectF extent_, region_;
    QPointF anchor_;
    int count_ = -1;
    bool showsResponse_ = true, isLeftOut_ = false;
};

}  // namespace

AlgorithmView* makeKeypointsView(Session& session, const std::string& stage) {
    return new KeypointsView(session, stage);
}

}  // namespace maquette
