uniform int shading;  // As the enum Shading.
uniform bool hasTexture;
uniform sampler2D atlas;

#define SURFACE Surface { vec3 position; vec3 normal; vec4 color; vec2 uv; noperspective vec3 edgeDistancePx; }

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in float value;
layout(location = 4) in vec2 uv;
out SURFACE vertex;

void main() {
    vertex.position = position;
    vertex.normal = normal;
    vertex.color = paintMode == 2 && isnan(value) ? vec4(0.5, 0.5, 0.5, 1.0) : paint(color, value);
    vertex.uv = uv;
    vertex.edgeDistancePx = vec3(1e6);
    gl_Position = clipFromModel * vec4(position, 1.0);
}
#endif

#ifdef GEOMETRY
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in SURFACE corners[];
out SURFACE vertex;

void main() {
    vec2 px[3];
    for (int i = 0; i < 3; ++i) px[i] = 0.5 * canvasPx * gl_in[i].gl_Position.xy / gl_in[i].gl_Position.w;
    float twiceArea = abs(determinant(mat2(px[1] - px[0], px[2] - px[0])));
    for (int i = 0; i < 3; ++i) {
        vertex.position = corners[i].position;
        vertex.normal = corners[i].normal;
        vertex.color = corners[i].color;
        vertex.uv = corners[i].uv;
        float heightPx = twiceArea / max(distance(px[(i + 1) % 3], px[(i + 2) % 3]), 1e-6);
        vertex.edgeDistancePx = heightPx * vec3(i == 0, i == 1, i == 2);
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
#endif

#ifdef FRAGMENT
in SURFACE vertex;
out vec4 result;

void main() {
    vec3 faceNormal = cross(dFdx(vertex.position), dFdy(vertex.position));
    vec3 normal = vertex.normal == vec3(0.0) ? faceNormal : (gl_FrontFacing ? vertex.normal : -vertex.normal);
    float light = studioLight(normalize(mat3(cameraFromModel) * normal));
    vec3 color = hasTexture ? texture(atlas, vertex.uv).rgb : vertex.color.rgb;
    if (hasTexture && paintMode == 1) color *= 2.0 * vertex.color.rgb;  // A tint, with grey for none.
    if (shading == 1) color *= light;
    if (shading == 3) color = normalColor(normal);
    if (shading == 2) {
        float nearestPx = min(vertex.edgeDistancePx.x, min(vertex.edgeDistancePx.y, vertex.edgeDistancePx.z));
        color *= mix(0.35 + 0.75 * light, 0.22 * light, smoothstep(0.0, pixelRatio, nearestPx));
    }
    if (!gl_FrontFacing) color = mix(color, vec3(0.27, 0.29, 0.34) * light, 0.7);
    result = vec4(dimIfCropped(color, vertex.position), 1.0);
}
#endif
