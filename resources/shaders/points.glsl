uniform float sizePx;
uniform bool hasFootprints;
uniform int shading;  // As the enum Shading.

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in float value;
layout(location = 4) in float footprint;
flat out vec4 pointColor;  // Its alpha is then replaced by the diameter in pixels.

void main() {
    pointColor = paint(color, value);
    if (shading != 0 && normal != vec3(0.0)) {
        vec3 inCamera = normalize(mat3(cameraFromModel) * normal);
        if (shading == 1 || shading == 2) pointColor.rgb *= studioLight(inCamera.z > 0.0 ? -inCamera : inCamera);
        if (shading == 3) pointColor.rgb = normalColor(normal);
    }
    pointColor.rgb = dimIfCropped(pointColor.rgb, position);
    bool isHidden = pointColor.a == 0.0 || (paintMode == 2 && isnan(value));
    gl_Position = isHidden ? vec4(2.0, 2.0, 2.0, 1.0) : clipFromModel * vec4(position, 1.0);
    pointColor.a = sizePx * pixelRatio;
    if (hasFootprints) {
        float focalPx = 0.5 * canvasPx.y * length(transpose(clipFromModel)[1].xyz);
        pointColor.a = max(pointColor.a, min(1.6 * footprint * focalPx / gl_Position.w, 12.0 * pixelRatio));
    }
    gl_PointSize = pointColor.a;
}
#endif

#ifdef FRAGMENT
flat in vec4 pointColor;
out vec4 result;

void main() {
    if (pointColor.a > 2.5 && length(gl_PointCoord - 0.5) > 0.52) discard;
    result = vec4(pointColor.rgb, 1.0);
}
#endif
