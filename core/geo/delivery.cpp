#include "core/geo/delivery.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/geo/system_change.h"
#include "core/geo/tangent_frame.h"

namespace maquette {
namespace {

[[noreturn]] void refuseSystem(const std::string& cause, const std::string& remedy) {
    throw Error({.code = "bad_setting", .subject = "map.crs", .cause = cause, .remedy = remedy});
}

void requireNoDegrees(const geo::ReferenceSystem& system) {
    if (system.kind() == geo::ReferenceSystem::Kind::Geographic)
        refuseSystem("maps and clouds are not written in degrees",
                     "Name a projected system, such as a UTM zone.");
}

std::string checkedSystem(std::string definition) {
    // Settings are assigned often, and PROJ's database is slow to open.
    thread_local std::string lastGood;
    if (definition.empty() || definition == lastGood) return definition;
    try {
        requireNoDegrees({geo::ProjContext(), definition, "map.crs", "bad_setting"});
    } catch (const Error& error) {
        // A project must open without PROJ too.
        if (error.info().code != "missing_library") throw;
    }
    return lastGood = definition;
}

}  // namespace

std::vector<Setting> DeliveryOptions::settings() {
    return {
        {.key = "map.crs",
         .help = "The coordinate system of maps and clouds, such as EPSG:2263+6360. By default it is the "
                 "survey's own.",
         .get = [this] { return system; },
         .set = [this](const std::string& value) { system = checkedSystem(std::string(trimmed(value))); }},
        choiceSetting("map.heights", heights, {"unknown", "sea_level", "ellipsoid"},
                      "What the survey's heights are measured from, if its system does not say.")};
}

namespace geo {
namespace {

using Kind = ReferenceSystem::Kind;
using Heights = DeliveryOptions::Heights;

/// Maps are used some way beyond their zones, as where a country keeps to one.
constexpr double kFarOutsideDeg = 5;
/// A change of datum that is worse than this spoils a survey with control points.
constexpr double kRoughChangeM = 0.1;

ReferenceSystem withStatedHeights(const ReferenceSystem& system, Heights heights) {
    if (system.namesHeights() || heights == Heights::Unknown || system.kind() == Kind::SiteGrid)
        return system;
    return system.withHeightsAbove(heights == Heights::Ellipsoid);
}

/// Heights that are not known to count from the ellipsoid are taken to count from sea level.
Delivery::Mapping withGeoid(Delivery::Mapping placeOf) {
    return [placeOf = std::move(placeOf), geoidM = std::optional<double>()](Vec3d point) mutable {
        if (const Vec3d site = geoidM ? Vec3d{} : placeOf({}); !geoidM)
            geoidM = geoidHeightM({site.x, site.y}).value_or(0);
        return placeOf(point) + Vec3d{0, 0, *geoidM};
    };
}

Delivery::Mapping placeFrom(const ReferenceSystem& own, const Delivery::Mapping& ownFromModel) {
    const Delivery::Mapping placeOf = [=, change = std::optional<SystemChange>()](Vec3d point) mutable {
        if (!change)
            change = SystemChange::between(own, {own.context(), "EPSG:4326", "WGS 84", "bad_setting"},
                                           ownFromModel({}));
        if (!change)
            refuseSystem("no way leads from the survey's system to WGS 84", "Give the survey in another.");
        const Vec3d position = ownFromModel(point), place = change->forward({position.x, position.y, 0});
        return Vec3d{place.x, place.y, position.z * own.heightUnitM()};
    };
    return own.isEllipsoidal() ? placeOf : withGeoid(placeOf);
}

/// The way for the heights, if they need one. Where there is none, `wanted` loses the name of its heights.
std::optional<SystemChange> changeOfHeights(const ReferenceSystem& own, ReferenceSystem& wanted, Vec3d site,
                                            std::vector<Warning>& warnings) {
    if (!wanted.namesHeights() && own.namesHeights()) wanted = wanted.withHeightsOf(own);
    if (!wanted.namesHeights() || (wanted.hasHeightsOf(own) && !own.isEllipsoidal())) return {};
    if (own.namesHeights()) {
        // PROJ counts ellipsoidal heights in metres.
        const Vec3d given{site.x, site.y, own.isEllipsoidal() ? site.z * own.heightUnitM() : site.z};
        if (auto change = SystemChange::between(own, wanted, given, true); change && !change->isGuess)
            return change;
        if (wanted.hasHeightsOf(own)) return {};
    }
    warnings.push_back(
        {"heights_unchanged",
         fmt::format("The heights are still the survey's, and do not count from {}: {}",
                     wanted.described().heightsFrom,
                     own.namesHeights() ? "PROJ lacks the grid that leads there. Install it, and run again."
                                        : "the survey does not say what they count from. Name that in its "
                                          "system, or set map.heights.")});
    wanted = wanted.withUnknownHeights(false);
    return {};
}

void judgeChange(Delivery& delivery, double degreesOutside) {
    const auto& [from, method, accuracyM] = *delivery.change;
    if (!accuracyM || *accuracyM > kRoughChangeM)
        delivery.warnings.push_back(
            {"datum_changed",
             fmt::format("The change from {} to {} {}. For better, give the survey in that system, or "
                         "install PROJ's grids for it.",
                         from, delivery.system.name,
                         accuracyM ? fmt::format("is good only to {:g} m", *accuracyM)
                                   : "is of unknown accuracy, and may be many metres off")});
    if (degreesOutside > kFarOutsideDeg)
        delivery.warnings.push_back(
            {"outside_system",
             fmt::format("The site lies {:.0f}° outside the area that {} is meant for. Check map.crs.",
                         degreesOutside, delivery.system.name)});
}

/// Carries a delivery in the survey's own system on into the one that the user names.
void changeSystem(Delivery& delivery, const ReferenceSystem& own, const std::string& definition) {
    ReferenceSystem wanted(own.context(), definition, "map.crs", "bad_setting");
    if (wanted.described().wkt == delivery.system.wkt) return;
    if (own.kind() == Kind::SiteGrid || wanted.kind() == Kind::SiteGrid)
        refuseSystem("nothing ties a site's own grid to another system",
                     "Leave it empty, or give control points in that system.");
    requireNoDegrees(wanted);
    const Vec3d site = delivery.mapFromModel({});
    const std::optional<SystemChange> level = SystemChange::between(own, wanted, site);
    if (!level)
        refuseSystem(fmt::format("the site has no coordinates in \"{:.80}\"", definition),
                     "Name a system that covers it.");
    const std::optional<SystemChange> heights = changeOfHeights(own, wanted, site, delivery.warnings);
    const SystemChange& change = heights ? *heights : *level;
    delivery.change = {delivery.system.name, change.name, change.accuracyM};
    delivery.system = wanted.described();
    judgeChange(delivery, wanted.degreesOutside(own.degreesOf({site.x, site.y})));

    const double before = !heights || own.isEllipsoidal() ? own.heightUnitM() : 1,
                 after = !heights || wanted.isEllipsoidal() ? wanted.heightUnitM() : 1;
    delivery.isLinear = false;
    delivery.mapFromModel = [=, ownFromModel = delivery.mapFromModel,
                             ofHeights = heights.has_value()](Vec3d point) {
        const Vec3d from = ownFromModel(point), to = change.forward({from.x, from.y, from.z * before});
        return Vec3d{to.x, to.y, (ofHeights ? to.z : from.z * before) / after};
    };
    delivery.modelFromMap = [=, modelFromOwn = delivery.modelFromMap,
                             ofHeights = heights.has_value()](Vec3d to) {
        const Vec3d from = change.backward({to.x, to.y, to.z * after});
        return modelFromOwn({from.x, from.y, (ofHeights ? from.z : to.z * after) / before});
    };
}

void finish(Delivery& delivery, const ReferenceSystem& own, const DeliveryOptions& options) {
    delivery.system = own.described();
    if (own.kind() == Kind::Projected) delivery.placeFromModel = placeFrom(own, delivery.mapFromModel);
    if (!options.system.empty()) changeSystem(delivery, own, options.system);
}

}  // namespace

Delivery deliveryOfSurvey(const Crs& crs, Vec3d origin, bool isCurved, const DeliveryOptions& options) {
    const auto frame = std::make_shared<const TangentFrame>(crs, origin, isCurved);
    Delivery delivery{.mapFromModel = [frame](Vec3d point) { return frame->toMap(point); },
                      .modelFromMap = [frame](Vec3d position) { return frame->fromMap(position); },
                      .modelUnitM = frame->unitM()};
    // GPS alone does without PROJ's database.
    const std::optional<UtmZone> zone = UtmZone::named(crs.name);
    if (zone && crs.surveyed.empty() && options.system.empty() && options.heights == Heights::Unknown) {
        delivery.system = {zone->code(), zone->title(), zone->wkt(), zone->epsg()};
        delivery.placeFromModel = withGeoid([frame](Vec3d point) { return frame->placeOf(point); });
        return delivery;
    }
    const std::string& definition = !crs.surveyed.empty() ? crs.surveyed : zone ? crs.name : crs.wkt;
    ReferenceSystem own(ProjContext(), definition, "The survey", "bad_control");
    if (own.kind() == Kind::Geographic) own = own.inUtm({frame->placeOf({}).x, frame->placeOf({}).y});
    own = withStatedHeights(own, options.heights);
    delivery.isLinear = own.kind() == Kind::SiteGrid;
    delivery.mapFromModel = [frame, own](Vec3d point) {
        const Vec3d place = frame->isOnEarth() ? frame->placeOf(point) : frame->toMap(point);
        const Vec2d level{place.x, place.y},
            position = frame->isOnEarth() ? own.positionOf(level) : level / own.unitM();
        return Vec3d{position.x, position.y, place.z / own.heightUnitM()};
    };
    delivery.modelFromMap = [frame, own](Vec3d position) {
        const Vec2d level{position.x, position.y},
            place = frame->isOnEarth() ? own.degreesOf(level) : level * own.unitM();
        const Vec3d inMetres{place.x, place.y, position.z * own.heightUnitM()};
        return frame->isOnEarth() ? frame->pointAt(inMetres) : frame->fromMap(inMetres);
    };
    finish(delivery, own, options);
    return delivery;
}

Delivery deliveryOfScans(const std::string& wkt, const Similarity& ownFromModel,
                         const DeliveryOptions& options) {
    Delivery delivery{
        .mapFromModel = [ownFromModel](Vec3d point) { return ownFromModel * point; },
        .modelFromMap = [back = inverse(ownFromModel)](Vec3d position) { return back * position; },
        .modelUnitM = ownFromModel.scale,
        .isLinear = true};
    std::optional<ReferenceSystem> own;
    try {
        if (!wkt.empty())
            own = withStatedHeights({ProjContext(), wkt, "The scans", "bad_setting"}, options.heights);
    } catch (const Error&) {
        // What PROJ cannot read is still handed on as it came.
        if (!options.system.empty()) throw;
        delivery.system = {.name = "the scans' own system", .title = "the scans' own system", .wkt = wkt};
    }
    if (!own) {
        if (!options.system.empty())
            refuseSystem("the model lies on no map, so it cannot be brought into another",
                         "Leave it empty, or give GPS or control points.");
        return delivery;
    }
    delivery.modelUnitM *= own->unitM();
    finish(delivery, *own, options);
    if (!delivery.change && options.heights == Heights::Unknown) delivery.system.wkt = wkt;
    return delivery;
}

}  // namespace geo
}  // namespace maquette
