// What every shader ends with. Its kernel defines `void run(int id)`.

void main() {
  uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  int id = int(group) * WORKGROUP + int(gl_LocalInvocationID.x);
  if (id < INVOCATIONS) run(id);
}
