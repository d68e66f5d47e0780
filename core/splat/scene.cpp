#include "core/splat/scene.h"

#include <Eigen/Cholesky>

#include "core/base/directions.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/splat/harmonics.h"

namespace maquette {
namespace {

constexpr std::size_t kGrain = 4096;
using Terms = Eigen::Matrix<double, SplatColor::kTerms, 1>;
using TermMap = Eigen::Matrix<double, SplatColor::kTerms, SplatColor::kTerms>;

Terms allHarmonics(Vec3f direction) {
    Terms terms;
    for (int quarter = 0, next = 0; quarter < splat::kQuarters; ++quarter) {
        const Vec4f four = splat::harmonicsOf(direction, quarter);
        for (const float term : {four.x, four.y, four.z, four.w}) terms[next++] = term;
    }
    return terms;
}

/// A turn maps each degree's harmonics onto each other, so fitting them in enough directions is exact.
TermMap turnOfHarmonics(const Mat3f& newFromOld) {
    constexpr int kDirections = 64;
    TermMap normal = TermMap::Zero(), mixed = TermMap::Zero();
    for (int i = 0; i < kDirections; ++i) {
        const Vec3f old = spreadDirection(i, kDirections);
        const Terms turned = allHarmonics(newFromOld * old);
        normal += turned.lazyProduct(turned.transpose());
        mixed += turned.lazyProduct(allHarmonics(old).transpose());
    }
    const Eigen::LLT<TermMap> factors(normal);
    for (int column = 0; column < SplatColor::kTerms; ++column)
        mixed.col(column) = factors.solve(Terms(mixed.col(column)));
    return mixed;
}

SplatColor turned(const SplatColor& color, const TermMap& turn) {
    SplatColor result;
    for (int channel = 0; channel < 3; ++channel)
        for (int degree = 0; degree <= SplatColor::kMaxDegree; ++degree)
            for (int to = square(degree); to < square(degree + 1); ++to)
                for (int from = square(degree); from < square(degree + 1); ++from)
                    result.terms[channel][to] += float(turn(to, from)) * color.terms[channel][from];
    return result;
}

}  // namespace

SplatScene partWhere(const SplatScene& scene, const std::function<bool(Vec3f)>& isWanted) {
    SplatList list = scene.download();
    std::vector<std::uint8_t> stays(list.splats.size());
    parallelRanges(stays.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) stays[i] = isWanted(list.splats[i].position) ? 1 : 0;
    });
    std::size_t kept = 0;
    for (std::size_t i = 0; i < stays.size(); ++i) {
        if (stays[i] == 0) continue;
        list.splats[kept] = list.splats[i];
        list.colors[kept++] = list.colors[i];
    }
    if (kept == 0)
        throw Error({.code = "empty_crop",
                     .subject = "splats",
                     .cause = "the crop and the lassos leave none",
                     .remedy = "Undo the last of them, or widen the crop.",
                     .fault = Fault::Job});
    list.splats.resize(kept);
    list.colors.resize(kept);
    Backend& backend = *scene.splats.backend();
    return {{backend, list.splats}, {backend, list.colors}, scene.degree, scene.exposures, scene.sky};
}

void transform(SplatList& list, const Similarity& newFromOld) {
    const Mat3f rotation = newFromOld.rotation.as<float>();
    const TermMap turn = turnOfHarmonics(rotation);
    const auto growth = float(std::log(newFromOld.scale));
    parallelRanges(list.splats.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            Splat& one = list.splats[i];
            one.position = (newFromOld * one.position.as<double>()).as<float>();
            one.logScale += Vec3f{growth, growth, growth};
            one.rotation = quaternionOf(rotation * rotationFromQuaternion(one.rotation));
            list.colors[i] = turned(list.colors[i], turn);
        }
    });
}

}  // namespace maquette
