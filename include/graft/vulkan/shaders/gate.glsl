// Writes the workgroup counts of a dispatch in a branch: zeros unless the branch is taken.
// @param TAKEN GROUPS_X GROUPS_Y write_counts

void run(int id) { write_counts(0, TAKEN ? ivec4(GROUPS_X, GROUPS_Y, 1, 0) : ivec4(0)); }
