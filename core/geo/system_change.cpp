#include "core/geo/system_change.h"

#include <fmt/core.h>

#include <vector>

#include "core/base/text.h"

namespace maquette::geo {
namespace {

using Object = std::shared_ptr<PJ>;

/// The best first.
std::vector<Object> operationsAt(const ProjContext& context, const Object& from, const Object& to,
                                 Vec2d degrees) {
    constexpr double kMarginDeg = 1e-4;
    const std::shared_ptr<PJ_OPERATION_FACTORY_CONTEXT> search(
        MAQUETTE_PROJ(proj_create_operation_factory_context)(context.get(), nullptr),
        MAQUETTE_PROJ(proj_operation_factory_context_destroy));
    if (!search || !from || !to) return {};
    const auto setArea = MAQUETTE_PROJ(proj_operation_factory_context_set_area_of_interest);
    setArea(context.get(), search.get(), degrees.x - kMarginDeg, degrees.y - kMarginDeg,
            degrees.x + kMarginDeg, degrees.y + kMarginDeg);
    const auto setCriterion = MAQUETTE_PROJ(proj_operation_factory_context_set_spatial_criterion);
    setCriterion(context.get(), search.get(), PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
    const auto setGrids = MAQUETTE_PROJ(proj_operation_factory_context_set_grid_availability_use);
    setGrids(context.get(), search.get(), PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID);
    const std::shared_ptr<PJ_OBJ_LIST> list(
        MAQUETTE_PROJ(proj_create_operations)(context.get(), from.get(), to.get(), search.get()),
        MAQUETTE_PROJ(proj_list_destroy));
    std::vector<Object> operations;
    for (int i = 0; list && i < MAQUETTE_PROJ(proj_list_get_count)(list.get()); ++i)
        operations.push_back(MAQUETTE_PROJ_OBJECT(proj_list_get, context.get(), list.get(), i));
    return operations;
}

std::string datumStepsOf(const ProjContext& context, const Object& operation) {
    std::vector<Object> steps{operation};
    if (MAQUETTE_PROJ(proj_get_type)(operation.get()) == PJ_TYPE_CONCATENATED_OPERATION) {
        steps.resize(MAQUETTE_PROJ(proj_concatoperation_get_step_count)(context.get(), operation.get()));
        for (int i = 0; i < int(steps.size()); ++i)
            steps[i] = MAQUETTE_PROJ_OBJECT(proj_concatoperation_get_step, context.get(), operation.get(), i);
    }
    std::vector<std::string> names;
    for (const Object& step : steps)
        if (MAQUETTE_PROJ(proj_get_type)(step.get()) != PJ_TYPE_CONVERSION)
            names.emplace_back(MAQUETTE_PROJ(proj_get_name)(step.get()));
    return joined(names, " + ");
}

}  // namespace

std::optional<SystemChange> SystemChange::between(const ReferenceSystem& from, const ReferenceSystem& to,
                                                  Vec3d site, bool ofHeights) {
    const ProjContext& context = from.context();
    const Vec2d own = from.degreesOf({site.x, site.y}),
                degrees{std::remainder(own.x + from.meridianDeg(), 360), own.y};
    for (const Object& operation : operationsAt(context, ofHeights ? from.inThreeDimensions() : from.level(),
                                                ofHeights ? to.inThreeDimensions() : to.level(), degrees)) {
        SystemChange change(context);
        change.operation_ =
            MAQUETTE_PROJ_OBJECT(proj_normalize_for_visualization, context.get(), operation.get());
        if (!change.operation_ || !std::isfinite(norm(change.forward(site)))) continue;
        change.name = datumStepsOf(context, operation);
        change.isGuess = MAQUETTE_PROJ(proj_coordoperation_has_ballpark_transformation)(context.get(),
                                                                                        operation.get()) != 0;
        const double accuracyM =
            MAQUETTE_PROJ(proj_coordoperation_get_accuracy)(context.get(), operation.get());
        if (change.name.empty() || (accuracyM >= 0 && !change.isGuess))
            change.accuracyM = maxOf(accuracyM, 0.0);
        return change;
    }
    return {};
}

Vec3d SystemChange::forward(Vec3d position) const {
    return passed(operation_, PJ_FWD, position);
}

Vec3d SystemChange::backward(Vec3d position) const {
    return passed(operation_, PJ_INV, position);
}

std::optional<double> geoidHeightM(Vec2d degrees) {
    const ProjContext context;
    for (const char* grid : {"us_nga_egm96_15.tif", "egm96_15.gtx"})
        if (const Object shift =
                context.create(fmt::format("+proj=vgridshift +grids={} +multiplier=1", grid)))
            if (const double height = passed(shift, PJ_FWD, {radians(degrees.x), radians(degrees.y), 0}).z;
                std::isfinite(height))
                return height;
    return {};
}

}  // namespace maquette::geo
