uniform bool hasColors, hasNormals, hasOcclusion;
uniform sampler2D colorMap, normalMap, occlusionMap;

#define SURFACE Surface { vec3 normal; vec3 tangent; vec2 uv; }

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 tangent;
layout(location = 4) in vec2 uv;
out SURFACE vertex;

void main() {
    vertex.normal = normal;
    vertex.tangent = tangent;
    vertex.uv = uv;
    gl_Position = clipFromModel * vec4(position, 1.0);
}
#endif

#ifdef FRAGMENT
in SURFACE vertex;
out vec4 result;

// As in glTF, occlusion takes away only the light that comes from all sides.
const float kAmbient = 0.2;

void main() {
    vec3 normal = normalize(vertex.normal);
    vec3 mapped = 2.0 * texture(normalMap, vertex.uv).rgb - 1.0;
    bool isBaked = !hasNormals || mapped.z > 0.0;  // Until then a texel is dark.
    if (hasNormals && isBaked) {
        vec3 up = normalize(cross(normal, vertex.tangent));
        normal = mat3(cross(up, normal), up, normal) * mapped;
    }
    float light = studioLight(normalize(mat3(cameraFromModel) * (gl_FrontFacing ? normal : -normal)));
    if (hasOcclusion) light -= kAmbient * (1.0 - texture(occlusionMap, vertex.uv).r);
    vec3 color = (hasColors && isBaked ? texture(colorMap, vertex.uv).rgb : paintColor.rgb) * light;
    if (!gl_FrontFacing) color = mix(color, vec3(0.27, 0.29, 0.34) * light, 0.7);
    result = vec4(color, 1.0);
}
#endif
