#version 330 core
in vec3 place;
in vec3 facing;
in vec4 tint;
in vec2 coordinates;

// These follow Shading in painter.h.
const int kLit = 0, kFlat = 1, kGhost = 2;
uniform int shading;
// The whole colour of what is flat or a ghost.
uniform vec4 paint;
uniform vec3 eye;
uniform vec3 to_light;
uniform float light;
uniform float ambient;

uniform vec4 base_colour;
uniform vec3 emissive;
uniform float metallic;
uniform float roughness;
uniform float cutoff;
uniform bool blends;
uniform mat3 uv_transform;
// Bit 0 is for base_map, and so on.
uniform int maps;
uniform sampler2D base_map;
uniform sampler2D surface_map;
uniform sampler2D emissive_map;

out vec4 result;

const float kPi = 3.14159265;

void main() {
  if (shading == kFlat) {
    result = paint * tint;
    return;
  }
  vec3 to_eye = normalize(eye - place);
  vec3 face = normalize(cross(dFdx(place), dFdy(place)));
  vec3 n = dot(facing, facing) > 0.01 ? normalize(facing) : face;
  if (dot(n, face) < 0) n = -n;
  float head_on = clamp(dot(n, to_eye), 0.001, 1);
  if (shading == kGhost) {
    result = vec4(paint.rgb, paint.a * mix(1, 0.35, head_on));
    return;
  }
  vec2 uv = (uv_transform * vec3(coordinates, 1)).xy;
  vec4 base = base_colour * tint;
  if ((maps & 1) != 0) base *= texture(base_map, uv);
  if (base.a < cutoff) discard;
  vec2 surface = vec2(roughness, metallic);
  if ((maps & 2) != 0) surface *= texture(surface_map, uv).gb;
  vec3 glow = emissive;
  if ((maps & 4) != 0) glow *= texture(emissive_map, uv).rgb;

  vec3 halfway = normalize(to_light + to_eye);
  float lit = max(dot(n, to_light), 0);
  float spread = pow(max(surface.x, 0.15), 4);
  float peak = pow(max(dot(n, halfway), 0), 2) * (spread - 1) + 1;
  vec3 mirror = mix(vec3(0.04), base.rgb, surface.y);
  vec3 diffuse = base.rgb * (1 - surface.y);
  vec3 shine = mirror * spread / (4 * kPi * peak * peak * max(pow(dot(to_light, halfway), 2), 0.1));
  // The sky is brighter than the floor, and a little comes from the camera so that no side is ever black.
  float sky = mix(0.3, 0.9, 0.5 + 0.5 * n.y) + 0.3 * head_on;
  result = vec4((diffuse / kPi + shine) * light * lit + (diffuse + mirror) * ambient * sky + glow, blends ? base.a : 1);
}
