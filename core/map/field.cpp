#include "core/map/field.h"

#include "core/base/launch.h"
#include "core/map/field_kernels.h"

namespace maquette::maps {
namespace {

FieldImage copyOf(const FieldImage& field) {
    FieldImage copy;
    copy.width = field.width;
    copy.height = field.height;
    copy.pixels = field.pixels.clone();
    return copy;
}

/// Replaces `field` by what the kernel `make(source, target)` writes.
template <class Make>
void apply(FieldImage& field, const Make& make) {
    Backend& backend = *field.pixels.backend();
    FieldImage next(backend, field.width, field.height);
    forEachPixel(backend, field.width, field.height, make(std::as_const(field).view(), next.view()));
    field = std::move(next);
}

FieldImage spread(const FieldImage& field, int radius, float sign) {
    FieldImage result = copyOf(field);
    for (int reached = 0; reached < radius;) {
        const int stride = minOf(2 * reached + 1, radius - reached);
        apply(result, [&](auto source, auto target) { return SpreadExtreme{source, stride, sign, target}; });
        reached += stride;
    }
    return result;
}

}  // namespace

FieldImage dilated(const FieldImage& field, int radius) {
    return spread(field, radius, 1);
}

FieldImage eroded(const FieldImage& field, int radius) {
    return spread(field, radius, -1);
}

FieldImage spanned(const FieldImage& field) {
    constexpr int kSweeps = 16;  // Each level starts from the coarser one, so only its detail has to settle.
    if (field.width == 1 && field.height == 1) return copyOf(field);
    Backend& backend = *field.pixels.backend();
    FieldImage halved(backend, ceilDiv(field.width, 2), ceilDiv(field.height, 2));
    forEachPixel(backend, halved.width, halved.height, HalveField{field.view(), halved.view()});
    const FieldImage below = spanned(halved);
    FieldImage result(backend, field.width, field.height);
    forEachPixel(backend, field.width, field.height,
                 FillFromHalved{field.view(), below.view(), result.view()});
    for (int sweep = 0; sweep < kSweeps; ++sweep)
        apply(result, [&](auto source, auto target) { return RelaxField{field.view(), source, target}; });
    return result;
}

FieldImage blurred(const FieldImage& field, int passes) {
    FieldImage result = copyOf(field);
    for (int pass = 0; pass < passes; ++pass)
        apply(result, [](auto source, auto target) { return BlurField{source, target}; });
    return result;
}

}  // namespace maquette::maps
