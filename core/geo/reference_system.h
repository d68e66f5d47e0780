#pragma once

#include "core/geo/ellipsoid.h"
#include "core/geo/map_system.h"
#include "core/geo/proj_context.h"

namespace maquette::geo {

/// A coordinate reference system, parted into its level coordinates and its heights. Nothing here changes a
/// datum. Systems that meet must share their context, and with it a thread.
class ReferenceSystem {
public:
    enum class Kind { Projected, Geographic, SiteGrid };

    /// `definition` is what PROJ understands, "WGS84 UTM 32N", or "local" with perhaps a unit after it.
    /// Throws `missing_library`, or else an Error with that code and subject.
    ReferenceSystem(ProjContext context, const std::string& definition, const std::string& subject,
                    const char* errorCode);

    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] const ProjContext& context() const { return context_; }
    [[nodiscard]] double unitM() const { return unitM_; }
    /// The unit that it names for heights; else feet if the other two are in feet, and else metres.
    [[nodiscard]] double heightUnitM() const { return heightUnitM_; }
    /// Whether it says what heights are measured from.
    [[nodiscard]] bool namesHeights() const { return vertical_ || isEllipsoidal_; }
    [[nodiscard]] bool isEllipsoidal() const { return isEllipsoidal_; }
    [[nodiscard]] bool hasHeightsOf(const ReferenceSystem& other) const;

    /// Longitude and latitude on its own datum, and back. Not finite beyond its reach. A site grid has none.
    [[nodiscard]] Vec2d degreesOf(Vec2d position) const;
    [[nodiscard]] Vec2d positionOf(Vec2d degrees) const;
    [[nodiscard]] Ellipsoid ellipsoid() const;
    /// Of its prime meridian, east of Greenwich.
    [[nodiscard]] double meridianDeg() const;
    /// How far a place lies outside the area that it is meant for; 0 if it names none.
    [[nodiscard]] double degreesOutside(Vec2d degrees) const;

    /// That place's UTM zone on the same datum, with the same heights.
    [[nodiscard]] ReferenceSystem inUtm(Vec2d degrees) const;
    [[nodiscard]] ReferenceSystem withHeightsOf(const ReferenceSystem& other) const;
    [[nodiscard]] ReferenceSystem withHeightsAbove(bool isEllipsoid) const;  ///< Or else sea level.
    /// Heights from an unknown zero, in metres or else in the unit that they have.
    [[nodiscard]] ReferenceSystem withUnknownHeights(bool inMetres) const;

    [[nodiscard]] MapSystem described() const;
    [[nodiscard]] const std::shared_ptr<PJ>& level() const { return level_; }
    /// With its heights, for PROJ to change them.
    [[nodiscard]] std::shared_ptr<PJ> inThreeDimensions() const;

private:
    using Object = std::shared_ptr<PJ>;
    bool part(const std::string& definition);
    bool setLevel(Object level);
    void takeUsualHeightUnit();
    [[nodiscard]] Object unbound(const Object& system) const;
    [[nodiscard]] Object whole() const;
    [[nodiscard]] int epsgOf(const Object& system) const;

    ProjContext context_;
    std::string given_;  ///< Its definition, and
    Object asGiven_;     ///< what PROJ made of that, until it is changed.
    Object level_, vertical_, geographic_, toDegrees_;
    Kind kind_ = Kind::Projected;
    bool isEllipsoidal_ = false;
    double unitM_ = 1, heightUnitM_ = 1;
    std::string unit_ = "metre", heightUnit_ = "metre";
};

/// The definition as PROJ wants it.
[[nodiscard]] std::string spelledOut(const std::string& definition);

}  // namespace maquette::geo
