// A photo seen from where it was taken, with its distortion removed. The model's frame is the photo's camera.
uniform sampler2D pixels;
uniform vec4 pinhole;  // fx, fy, cx and cy, as shares of the photo's size.
uniform vec4 radial;
uniform vec2 tangential;
uniform bool isFisheye;
uniform vec2 tanHalfView;
uniform float opacity;

#ifdef VERTEX
out vec3 ray;

void main() {
    vec2 corner = 2.0 * squareCorner() - 1.0;
    ray = transpose(mat3(cameraFromModel)) * vec3(corner * tanHalfView * vec2(1.0, -1.0), 1.0);
    gl_Position = vec4(corner, 1.0, 1.0);
}
#endif

#ifdef FRAGMENT
in vec3 ray;
out vec4 result;

vec2 distort(vec2 p) {
    float r2 = dot(p, p);
    if (isFisheye) {
        float radius = sqrt(max(r2, 1e-12)), angle = atan(radius), a2 = angle * angle;
        return p * angle * (1.0 + a2 * (radial.x + a2 * (radial.y + a2 * (radial.z + a2 * radial.w)))) / radius;
    }
    return p * (1.0 + r2 * (radial.x + r2 * radial.y)) + 2.0 * p.x * p.y * tangential +
           tangential.yx * (r2 + 2.0 * p * p);
}

void main() {
    vec2 plane = ray.xy / ray.z, uv = distort(plane) * pinhole.xy + pinhole.zw;
    vec3 color = texture(pixels, uv).rgb;
    // Far outside the photo the distortion polynomial folds back into it.
    bool isFolded = !isFisheye && any(greaterThan(abs(plane * pinhole.xy), vec2(0.75)));
    if (ray.z <= 0.0 || isFolded || uv != clamp(uv, 0.0, 1.0)) discard;
    result = vec4(color, opacity);
}
#endif
