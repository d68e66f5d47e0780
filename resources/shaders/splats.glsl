// A picture of splats that the back end has drawn, with its depths. The model's frame is the camera's.
uniform sampler2D colors;
uniform sampler2D depths;
uniform float retreat;  // How far behind the camera the picture was taken.
uniform vec4 scene;     // A sphere, outside which lies the sky.

#ifdef VERTEX
out vec2 corner;

void main() {
    corner = 2.0 * squareCorner() - 1.0;
    gl_Position = vec4(corner, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
in vec2 corner;
out vec4 result;

void main() {
    vec2 uv = 0.5 + vec2(0.5, -0.5) * corner;
    float depth = texture(depths, uv).r;
    vec4 clip = clipFromModel * vec4(0.0, 0.0, depth - retreat, 1.0);
    vec3 position = vec3(corner * clip.w / vec2(clipFromModel[0][0], clipFromModel[1][1]), depth - retreat);
    result = vec4(dimIfCropped(texture(colors, uv).rgb, position), 1.0);
    // The sky is drawn, but too far to be picked: a view that turned about it would lose the scene.
    float drawn = distance(position, scene.xyz) > scene.w ? 1.0 - 3e-7 : clamp(0.5 + 0.5 * clip.z / clip.w, 0.0, 1.0);
    gl_FragDepth = depth > 0.0 ? drawn : 1.0;
}
#endif
