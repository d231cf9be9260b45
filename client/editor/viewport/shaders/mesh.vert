#version 330 core
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 colour;
layout(location = 3) in vec2 uv;

uniform mat4 camera;
// Flattens a shadow onto the floor, and is otherwise the identity.
uniform mat4 flatten;
// For a part without a skin.
uniform mat4 rigid;
// Each vertex has this many pairs of a joint and a weight in `influences`. A joint has four columns in `palette`.
uniform int influence_count;
uniform samplerBuffer influences;
uniform samplerBuffer palette;
// Pairs of a morph and its weight. A morph has a position and a normal in `deltas` for each vertex.
uniform int morph_count;
uniform int vertex_count;
uniform samplerBuffer morphs;
uniform samplerBuffer deltas;

out vec3 place;
out vec3 facing;
out vec4 tint;
out vec2 coordinates;

void main() {
  vec3 point = position;
  vec3 direction = normal;
  for (int i = 0; i < morph_count; ++i) {
    vec2 morph = texelFetch(morphs, i).xy;
    int at = 2 * (int(morph.x) * vertex_count + gl_VertexID);
    point += morph.y * texelFetch(deltas, at).xyz;
    direction += morph.y * texelFetch(deltas, at + 1).xyz;
  }
  mat4 sum = mat4(0);
  float total = 0;
  for (int i = 0; i < influence_count; ++i) {
    vec2 pull = texelFetch(influences, gl_VertexID * influence_count + i).xy;
    int at = 4 * int(pull.x);
    sum += pull.y * mat4(texelFetch(palette, at), texelFetch(palette, at + 1), texelFetch(palette, at + 2),
                         texelFetch(palette, at + 3));
    total += pull.y;
  }
  mat4 world = total > 0 ? sum / total : rigid;
  vec3 x = world[0].xyz, y = world[1].xyz, z = world[2].xyz;
  facing = mat3(cross(y, z), cross(z, x), cross(x, y)) * direction;
  if (dot(facing, facing) > 0) facing = normalize(facing);
  place = (flatten * world * vec4(point, 1)).xyz;
  tint = colour;
  coordinates = uv;
  gl_Position = camera * vec4(place, 1);
}
