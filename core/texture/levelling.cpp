#include "core/texture/levelling.h"

#include "core/base/launch.h"
#include "core/surface/packed.h"

namespace maquette::texture {
namespace {

/// The slowest error shrinks by about e³ in `kIterations`, and an offset fades over some thirty faces.
constexpr double kRetention = 1 - 4.5 / square(double(Levelling::kIterations));
constexpr int kFillBatch = 16, kMaxFillBatches = 32, kFadingFillBatches = 3;

}  // namespace

Levelling::Levelling(Backend& backend, const Scene& scene, Span<const int> labels)
    : backend_(backend), scene_(scene), labels_(labels), offsets_(backend, labels.size) {
    offsets_.fillBytes(0);
}

void Levelling::relax(int iterations) {
    const int count = labels_.count();
    if (iteration_ == 0) {
        links_ = Buffer<Links>(backend_, count);
        older_ = offsets_.clone();
        forEach(backend_, count, LinkFaces{coloring(), float(kRetention), links_});
    }
    for (const int end = iteration_ + iterations; iteration_ < end; ++iteration_) {
        forEach(backend_, count, RelaxOffsets{scene_.neighbours, links_, offsets_, float(momentum_), older_});
        std::swap(offsets_, older_);
        momentum_ = 1 / (1 - square(kRetention) * (iteration_ == 0 ? 0.5 : momentum_ / 4));
    }
}

void Levelling::fillUnseen() {
    links_ = {};
    older_ = {};
    const int count = labels_.count();
    surface::Slots slots(backend_, count);
    forEach(backend_, count, MarkUnseen{labels_, slots});
    if (slots.settle() == 0) return;
    const Buffer<int> unseen = packed(surface::singletonSets(backend_, count), slots);

    Buffer<Vec4f> fill(backend_, count);
    forEach(backend_, count, StartFill{coloring(), fill});
    Buffer<Vec4f> next = fill.clone();
    Buffer<int> grew(backend_, 1);
    const int batches = scene_.vertexColors.empty() ? kMaxFillBatches : kFadingFillBatches;
    for (int batch = 0; batch < batches && (batch == 0 || grew.downloadOne(0) != 0); ++batch) {
        grew.fillBytes(0);
        for (int pass = 0; pass < kFillBatch; ++pass) {
            forEach(backend_, unseen.count(), SpreadFill{unseen, scene_.neighbours, fill, next, grew});
            std::swap(fill, next);
        }
    }
    forEach(backend_, unseen.count(), AdoptFill{scene_, unseen, fill, offsets_});
}

double Levelling::seamStep() const {
    Buffer<MeasureSeams::Sum> total(backend_, 1);
    sumOver(backend_, labels_.count(), MeasureSeams{coloring()}, total);
    const MeasureSeams::Sum sum = total.downloadOne(0);
    return sum[0] / maxOf(sum[1], 1.0);
}

}  // namespace maquette::texture
