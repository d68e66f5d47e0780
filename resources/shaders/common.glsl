// Goes before every shader. Renderer::use sets these, and defines VERTEX, GEOMETRY or FRAGMENT.
uniform mat4 clipFromModel;
uniform mat4 cameraFromModel;
uniform bool isCropped;
uniform mat4 cropFromModel;  // The kept volume is the cube from -1 to 1.
uniform mat3 displayFromModel;
uniform vec2 canvasPx;
uniform float pixelRatio;

// Renderer::setScale and Renderer::setPaint set these.
uniform vec3 ramp[7];
uniform vec2 rampRange;
uniform int paintMode;  // 0: one colour; 1: a colour for each element; 2: a value for each element.
uniform vec4 paintColor;

vec3 rampColor(float value) {
    float at = 6.0 * clamp((value - rampRange.x) / (rampRange.y - rampRange.x), 0.0, 1.0);
    int stop = min(int(at), 5);
    return mix(ramp[stop], ramp[stop + 1], at - float(stop));
}

vec4 paint(vec4 color, float value) {
    if (paintMode == 0) return paintColor;
    return vec4(paintMode == 1 ? color.rgb : rampColor(value), paintColor.a * (paintMode == 1 ? color.a : 1.0));
}

vec3 dimIfCropped(vec3 color, vec3 position) {
    if (!isCropped) return color;
    vec3 inBox = abs((cropFromModel * vec4(position, 1.0)).xyz);
    return max(inBox.x, max(inBox.y, inBox.z)) > 1.0 ? mix(color, vec3(0.1, 0.11, 0.13), 0.8) : color;
}

// A studio of two lights that move with the camera, whose y points down and z into the scene.
float studioLight(vec3 normalInCamera) {
    float key = max(dot(normalInCamera, normalize(vec3(-0.45, -0.6, -0.66))), 0.0);
    float fill = max(dot(normalInCamera, normalize(vec3(0.7, 0.2, -0.6))), 0.0);
    return 0.2 + 0.68 * key + 0.22 * fill;
}

vec3 normalColor(vec3 normal) {
    return 0.5 + 0.5 * normalize(displayFromModel * normal);
}

#ifdef VERTEX
// The corners of the unit square, as a triangle strip of four vertices.
vec2 squareCorner() {
    return vec2(gl_VertexID & 1, gl_VertexID >> 1);
}
#endif
