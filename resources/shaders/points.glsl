uniform float sizePx;
uniform int shading;  // As the enum Shading.

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in float value;
flat out vec4 pointColor;

void main() {
    pointColor = paint(color, value);
    if (normal != vec3(0.0)) {
        vec3 inCamera = normalize(mat3(cameraFromModel) * normal);
        if (shading == 1 || shading == 2) pointColor.rgb *= studioLight(inCamera.z > 0.0 ? -inCamera : inCamera);
        if (shading == 3) pointColor.rgb = normalColor(normal);
    }
    pointColor.rgb = dimIfCropped(pointColor.rgb, position);
    bool isHidden = pointColor.a == 0.0 || (paintMode == 2 && isnan(value));
    gl_Position = isHidden ? vec4(2.0, 2.0, 2.0, 1.0) : clipFromModel * vec4(position, 1.0);
    gl_PointSize = sizePx * pixelRatio;
}
#endif

#ifdef FRAGMENT
flat in vec4 pointColor;
out vec4 result;

void main() {
    if (sizePx * pixelRatio > 2.5 && length(gl_PointCoord - 0.5) > 0.52) discard;
    result = vec4(pointColor.rgb, 1.0);
}
#endif
