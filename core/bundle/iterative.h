#pragma once

#include "core/bundle/reduced_system.h"

namespace maquette::bundle {

/// The Cholesky factor of one group's diagonal block, with the reciprocals on its diagonal.
struct GroupFactor {
    double l[kSlots][kSlots];
};

/// The entry of a camera's own block that couples a source with one of the camera's slots.
struct OwnTerm {
    ReducedSystem system;

    MAQUETTE_HD double operator()(int i, int slot) const {
        const Source source = system.unknowns.sources[i];
        const int column = system.unknowns.columnOfSlot[source.camera * kSlots + slot];
        return column < 0 ? 0 : system.own(source.camera, source.column, column);
    }
};

struct FactoriseGroups {
    ReducedSystem system;
    SourceSums<OwnTerm> entries;
    Span<const int> groupStart;
    Span<GroupFactor> factors;

    MAQUETTE_HD void operator()(int group) const {
        const int first = groupStart[group], size = groupStart[group + 1] - first;
        auto& l = factors[group].l;
        for (int i = 0; i < size; ++i)
            for (int j = 0; j <= i; ++j) {
                double value = entry(first + i, first + j);
                for (int k = 0; k < j; ++k) value -= l[i][k] * l[j][k];
                l[i][j] =
                    j < i ? value * l[j][j] : 1 / std::sqrt(maxOf(value, 0.0) + system.damping[first + i]);
            }
    }

    /// The unknowns of one group have the same cameras.
    MAQUETTE_HD double entry(int row, int column) const {
        return entries.of(row, system.unknowns.sources[system.unknowns.sourceStart[column]].slot);
    }
};

/// The vectors of conjugate gradients. The residual is the model's gradient at the solution so far.
struct SearchVectors {
    Span<double> solution, residual, preconditioned, direction, product;
};

/// Moves along the direction, preconditions the new residual, and adds up their product.
struct AdvanceSearch {
    using Sum = Sums<double, 1>;
    SearchVectors v;
    Span<const int> groupStart;
    Span<const GroupFactor> factors;
    double length;

    MAQUETTE_HD void operator()(int group, Sum& sum) const {
        const int first = groupStart[group], size = groupStart[group + 1] - first;
        const auto& l = factors[group].l;
        double* const z = &v.preconditioned[first];
        for (int i = 0; i < size; ++i) {
            v.solution[first + i] += length * v.direction[first + i];
            double value = v.residual[first + i] += length * v.product[first + i];
            for (int k = 0; k < i; ++k) value -= l[i][k] * z[k];
            z[i] = value * l[i][i];
            sum[0] += square(z[i]);
        }
        for (int i = size - 1; i >= 0; --i) {
            double value = z[i];
            for (int k = i + 1; k < size; ++k) value -= l[k][i] * z[k];
            z[i] = value * l[i][i];
        }
    }
};

struct TurnSearch {
    SearchVectors v;
    double memory;

    MAQUETTE_HD void operator()(int i) const {
        v.direction[i] = memory * v.direction[i] - v.preconditioned[i];
    }
};

/// Adds up each camera's share of the product, slot by slot, with that of its priors.
struct SumProducts {
    UnknownView unknowns;
    Span<const int> cameraSegments;
    Span<const SlotValues<double>> segmentProducts;
    Span<const Camera<double>> cameras;
    Span<const CameraPrior> priors;
    Span<const double> direction;
    Span<double> slotProducts;

    MAQUETTE_HD void operator()(int i) const {
        const int camera = i / kSlots, slot = i % kSlots;
        double sum = 0;
        for (int segment = cameraSegments[camera]; segment < cameraSegments[camera + 1]; ++segment)
            sum += segmentProducts[segment][slot];
        for (int other = 0; other < kSlots; ++other)
            if (const int unknown = unknowns.ofSlot[camera * kSlots + other]; unknown >= 0)
                sum += priors[camera].curvature(cameras[camera], slot, other) * direction[unknown];
        slotProducts[i] = sum;
    }
};

struct ProductTerm {
    Span<const Source> sources;
    Span<const double> slotProducts;

    MAQUETTE_HD double operator()(int i, int /*which*/) const {
        return slotProducts[sources[i].camera * kSlots + sources[i].slot];
    }
};

/// Completes the product, and adds up the curvature along the direction.
struct GatherProduct {
    using Sum = Sums<double, 1>;
    Span<const double> damping;
    SourceSums<ProductTerm> products;
    SearchVectors v;

    MAQUETTE_HD void operator()(int unknown, Sum& sum) const {
        const double product = damping[unknown] * v.direction[unknown] + products.of(unknown, 0);
        v.product[unknown] = product;
        sum[0] += product * v.direction[unknown];
    }
};

/// Conjugate gradients, preconditioned by the diagonal blocks. The reduced matrix is never formed.
class IterativeSolver final : public LinearSolver {
public:
    IterativeSolver(Backend& backend, const Scene& scene, const Unknowns& unknowns);

    Solution solve(const ReducedSystem& system, Elimination& elimination) override;

private:
    double advance(const SearchVectors& vectors, double length);
    double curvatureAlong(const SearchVectors& vectors, const ReducedSystem& system,
                          Elimination& elimination);

    Backend& backend_;
    const Scene& scene_;
    Buffer<int> groupStart_;
    Buffer<GroupFactor> factors_;
    Buffer<double> vectors_;
    Buffer<SlotValues<double>> segmentProducts_;
    Buffer<double> slotProducts_;
    Buffer<double> sharedSums_;
    Buffer<Sums<double, 1>> total_;
};

}  // namespace maquette::bundle
