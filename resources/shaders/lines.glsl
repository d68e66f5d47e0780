// Each vertex is one segment. A core profile has no wide lines, so it becomes a quad with soft edges.
uniform float widthPx;
uniform float fadeDistance;

#ifdef VERTEX
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
layout(location = 2) in vec4 color;
layout(location = 3) in float value;
out vec4 segmentEnd;
out vec4 segmentColor;

void main() {
    gl_Position = clipFromModel * vec4(from, 1.0);
    segmentEnd = clipFromModel * vec4(to, 1.0);
    segmentColor = paintMode == 2 && isnan(value) ? vec4(0.0) : paint(color, value);
    if (fadeDistance > 0.0) segmentColor.a *= smoothstep(0.7, 1.0, min(gl_Position.w, segmentEnd.w) / fadeDistance);
}
#endif

#ifdef GEOMETRY
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
in vec4 segmentEnd[];
in vec4 segmentColor[];
flat out vec4 lineColor;
noperspective out float acrossPx;

void main() {
    vec4 a = gl_in[0].gl_Position, b = segmentEnd[0];
    float aPastNear = a.z + a.w, bPastNear = b.z + b.w;
    if (segmentColor[0].a == 0.0 || max(aPastNear, bPastNear) <= 0.0) return;
    if (min(aPastNear, bPastNear) < 0.0) {
        vec4 onNear = mix(a, b, aPastNear / (aPastNear - bPastNear));
        if (aPastNear < 0.0) a = onNear; else b = onNear;
    }
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * canvasPx + vec2(1e-9, 0.0));
    float reachPx = 0.5 * widthPx * pixelRatio + 0.5;
    for (int i = 0; i < 4; ++i) {
        vec4 end = i < 2 ? a : b;
        acrossPx = (i & 1) == 0 ? -reachPx : reachPx;
        lineColor = segmentColor[0];
        gl_Position = end + vec4(vec2(-along.y, along.x) * acrossPx * 2.0 / canvasPx * end.w, 0.0, 0.0);
        EmitVertex();
    }
}
#endif

#ifdef FRAGMENT
flat in vec4 lineColor;
noperspective in float acrossPx;
out vec4 result;

void main() {
    result = vec4(lineColor.rgb, lineColor.a * clamp(0.5 * widthPx * pixelRatio + 0.5 - abs(acrossPx), 0.0, 1.0));
}
#endif
