#include "core/pipeline/photos/passing_photos.h"

#include <list>

#include "core/base/resample.h"
#include "core/pipeline/photos/prepared_photos.h"

namespace maquette {
namespace {

/// It works out beforehand which requests it will miss, so that other threads decode those photos in time.
class PassingPhotos {
public:
    PassingPhotos(const StageContext& context, const PosedPhotos& posed, const std::vector<int>& expected,
                  double scale) {
        const auto sizeOf = [&posed, scale](int view) {
            const Lensd& lens = posed.model.lensOf(view);
            return highest(Vec2i{int(std::lround(lens.width * scale)), int(std::lround(lens.height * scale))},
                           {1, 1});
        };
        const Vec2i usual = sizeOf(expected.front());
        capacity_ = clampTo<std::size_t>(
            context.backend().bytesFree() / 4 / (sizeof(Rgba8) * usual.x * usual.y), 1, kMostHeld);
        for (const int view : expected)
            if (!touch(view)) hold(loads_.emplace_back(view), nullptr);
        held_.clear();
        plannedCount_ = int(loads_.size());
        isTaken_.resize(loads_.size());
        for (const int view : firstNumbers(posed.photos.size())) loads_.push_back(view);

        PhotoFit fit{.size = [this, sizeOf](int load) { return sizeOf(loads_[load]); }};
        for (const int view : loads_) fit.photos.push_back(posed.photos[view]);
        fit.minLongSide = [size = fit.size, scale](int load) {
            return scale < 1 ? maxOf(size(load).x, size(load).y) : 0;
        };
        fit.fit = [size = fit.size](int load, DeviceImage<Rgba8> image) {
            if (image.width <= size(load).x) return image;
            DeviceImage<Rgba8> small(*image.pixels.backend(), size(load).x, size(load).y);
            resizeByArea(*image.pixels.backend(), std::as_const(image).view(), small.view());
            return small;
        };
        fitted_.emplace(context.backend(), context.photoService(), std::move(fit),
                        firstNumbers(plannedCount_));
    }
    PassingPhotos(const PassingPhotos&) = delete;

    [[nodiscard]] std::shared_ptr<const DeviceImage<Rgba8>> get(int view) {
        if (touch(view)) return held_.front().second;
        // Requests come a little out of order, and some are not foreseen at all.
        int load = plannedCount_ + view;
        for (int other = minOf(last_ + kSlack, plannedCount_) - 1; other >= maxOf(last_ - kSlack, 0); --other)
            if (loads_[other] == view && !isTaken_[other]) load = other;
        if (load < plannedCount_) isTaken_[last_ = load] = true;
        const auto isWanted = [this](int other) { return !isTaken_[other] && !isHeld(loads_[other]); };
        hold(view, std::make_shared<const DeviceImage<Rgba8>>(fitted_->take(load, isWanted)));
        return held_.front().second;
    }

private:
    static constexpr std::size_t kMostHeld = 32;
    static constexpr int kSlack = 48;
    using Held = std::pair<int, std::shared_ptr<const DeviceImage<Rgba8>>>;

    [[nodiscard]] bool isHeld(int view) const { return std::ranges::count(held_, view, &Held::first) > 0; }
    bool touch(int view) {
        const auto found = std::ranges::find(held_, view, &Held::first);
        if (found != held_.end()) held_.splice(held_.begin(), held_, found);
        return found != held_.end();
    }
    void hold(int view, std::shared_ptr<const DeviceImage<Rgba8>> image) {
        held_.emplace_front(view, std::move(image));
        if (held_.size() > capacity_) held_.pop_back();
    }

    std::size_t capacity_ = 1;
    std::list<Held> held_;    ///< The last used first.
    std::vector<int> loads_;  ///< The views of the planned ones, and then every view once.
    int plannedCount_ = 0, last_ = 0;
    std::vector<bool> isTaken_;
    std::optional<FittedPhotos> fitted_;
};

}  // namespace

MapPhotos passingPhotos(const StageContext& context, const PosedPhotos& posed) {
    const auto photos = std::make_shared<std::optional<PassingPhotos>>();
    return {[photos, &context, &posed](const std::vector<int>& views, double scale) {
                photos->emplace(context, posed, views, scale);
            },
            [photos](int view) { return photos->value().get(view); }};
}

}  // namespace maquette
