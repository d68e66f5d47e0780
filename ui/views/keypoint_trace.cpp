#include "ui/views/keypoint_trace.h"

#include <QTransform>

#include "core/features/feature_solver.h"
#include "core/pipeline/job_queue.h"

namespace maquette {

KeypointTrace KeypointTracer::trace(const Photo& photo, const QRectF& region, const FeatureOptions& options,
                                    JobControl& control) {
    if (const std::string wanted = photo.hash + std::to_string(options.maxSide); wanted != loaded_) {
        image_ = DeviceImage<Rgba8>(backend_, loadPhoto(photo, options.maxSide));
        enlargement_ = double(readPhotoInfo(photo.path).width) / image_.width;
        loaded_ = wanted;
    }
    const QTransform photoFromImage = QTransform::fromScale(enlargement_, enlargement_);
    const QRect whole(0, 0, image_.width, image_.height);
    const QRect part = photoFromImage.inverted().mapRect(region).toRect() & whole;
    const QRect searched = part.isEmpty() ? whole : part;

    KeypointTrace trace{photo.hash, photoFromImage.mapRect(QRectF(searched))};
    FeatureSolver solver(
        backend_, image_.view().region(searched.x(), searched.y(), searched.width(), searched.height()),
        options);
    while (!solver.finished()) {
        control.checkpoint();
        trace.steps.records.push_back(solver.step(Watch::Snapshots));
    }
    return trace;
}

}  // namespace maquette
