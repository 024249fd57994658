// Attention, with the softmax kept up to date block by block, so that no scores are stored.
// @param SCALAR VEC4 read_q read_k read_v SCALE IS_CAUSAL
// @param HEADS SHARING QUERIES KEYS: SHARING heads of queries read each of the HEADS of keys.
// @param KEY_VEC4S VALUE_VEC4S: The width of a head, in fours.
// @param LANES SHUFFLES TEAMS: A team of LANES invocations talks by shuffles or through shared memory.
// @param TILE_ROWS ROW_TILES TILE_KEYS: A team takes TILE_ROWS queries, and a lane TILE_KEYS of a block.
// @param SPLITS IS_SPLIT ROUNDS: SPLITS teams take the blocks in turn, and none over ROUNDS of them.
// @param MASK LOWEST: What the mask adds to a score, and the lowest finite number.
// @optional write_y write_part

// For the scores, each lane takes keys of its own. For the sums, each takes a part of the head.
#define LANE (int(gl_LocalInvocationID.x) % LANES)
#define BLOCK (LANES * TILE_KEYS)
#define OWN_VEC4S ((VALUE_VEC4S + LANES - 1) / LANES)
#define EACH_SCORE UNROLL(m, TILE_ROWS) UNROLL(n, TILE_KEYS)
#define END_OF(m) (IS_CAUSAL == 1 ? min(query[m] + 1, KEYS) : KEYS)
#define USES_BARRIERS (LANES > 1 && SHUFFLES == 0)

int head, query_head[TILE_ROWS], query[TILE_ROWS];
SCALAR score[TILE_ROWS][TILE_KEYS], top[TILE_ROWS], total[TILE_ROWS];
VEC4 sum[TILE_ROWS][OWN_VEC4S];

SCALAR add(SCALAR a, SCALAR b) { return a + b; }

#if USES_BARRIERS
shared SCALAR of_rows[TILE_ROWS][WORKGROUP], weights[TILE_ROWS][TILE_KEYS][WORKGROUP];
#define FIRST_LANE (int(gl_LocalInvocationID.x) - LANE)
#define MERGE_TEAM(mine, merge)                                                               \
  UNROLL(m, TILE_ROWS) of_rows[m][gl_LocalInvocationID.x] = mine[m];                          \
  barrier();                                                                                  \
  UNROLL(m, TILE_ROWS) mine[m] = of_rows[m][FIRST_LANE];                                      \
  [[dont_unroll]] for (int lane = 1; lane < LANES; ++lane)                                    \
    UNROLL(m, TILE_ROWS) mine[m] = merge(mine[m], of_rows[m][FIRST_LANE + lane]);
#define SHARE_WEIGHTS                                                                         \
  EACH_SCORE weights[m][n][gl_LocalInvocationID.x] = score[m][n];                             \
  barrier();
#define WEIGHT(m, n, lane) weights[m][n][FIRST_LANE + lane]
#elif SHUFFLES
#define MERGE_TEAM(mine, merge)                                                               \
  UNROLL(level, findMSB(LANES)) UNROLL(m, TILE_ROWS)                                          \
    mine[m] = merge(mine[m], subgroupShuffleXor(mine[m], 1 << level));
#define SHARE_WEIGHTS
#define WEIGHT(m, n, lane) subgroupShuffle(score[m][n], gl_SubgroupInvocationID - LANE + lane)
#else
#define MERGE_TEAM(mine, merge)
#define SHARE_WEIGHTS
#define WEIGHT(m, n, lane) score[m][n]
#endif

// Keys that the mask hides, such as the empty part of a cache, are not read. A mask of the lowest
// finite number hides them too, but only beside a key that it leaves alone.
void find_scores(int first) {
  int needed = 0;
  EACH_SCORE {
    int key = first + n * LANES + LANE;
    SCALAR mask = MASK(query_head[m], query[m], min(key, KEYS - 1));
    SCALAR least = mix(LOWEST, SCALAR(-1e30), MASK(query_head[m], query[m], 0) > -1e20);
    bool is_hidden = any(bvec2(mask < least, key >= END_OF(m)));
    score[m][n] = mix(mask, SCALAR(-infinity()), is_hidden);
    needed |= int(!is_hidden);
  }
  SCALAR product[TILE_ROWS][TILE_KEYS];
  EACH_SCORE product[m][n] = 0.0;
  [[dont_unroll]] for (int e = 0; e < needed * KEY_VEC4S; ++e) {
    VEC4 q[TILE_ROWS], k[TILE_KEYS];
    UNROLL(m, TILE_ROWS) q[m] = read_q(query_head[m], query[m], e);
    UNROLL(n, TILE_KEYS) k[n] = read_k(head, min(first + n * LANES + LANE, KEYS - 1), e);
    UNROLL(c, 4) EACH_SCORE product[m][n] += q[m][c] * k[n][c];
  }
  EACH_SCORE score[m][n] += mix(product[m][n] * SCALE, SCALAR(0), score[m][n] == -infinity());
}

// Turns the scores into weights under a new top. Says whether any of the team's has a weight.
bool weigh_scores() {
  SCALAR best[TILE_ROWS];
  UNROLL(m, TILE_ROWS) best[m] = -infinity();
  EACH_SCORE best[m] = maximum(best[m], score[m][n]);
  MERGE_TEAM(best, maximum)
  bool counts = false;
  UNROLL(m, TILE_ROWS) {
    counts = any(bvec3(counts, best[m] != -infinity(), is_nan(best[m])));
    best[m] = maximum(best[m], top[m]);
    SCALAR kept = exponential(top[m] - best[m]);
    top[m] = best[m];
    total[m] *= kept;
    UNROLL(e, OWN_VEC4S) sum[m][e] *= kept;
    UNROLL(n, TILE_KEYS) total[m] += score[m][n] = exponential(score[m][n] - top[m]);
  }
  SHARE_WEIGHTS
  return counts;
}

void add_values(int first, int lanes) {
  [[dont_unroll]] for (int lane = 0; lane < lanes; ++lane) {
    VEC4 v[TILE_KEYS][OWN_VEC4S];
    UNROLL(n, TILE_KEYS) UNROLL(e, OWN_VEC4S) {
      int key = first + n * LANES + lane;
      v[n][e] = read_v(head, min(key, KEYS - 1), min(e * LANES + LANE, VALUE_VEC4S - 1));
      v[n][e] = mix(v[n][e], VEC4(0), bvec4(key >= KEYS));
    }
    EACH_SCORE {
      SCALAR weight = WEIGHT(m, n, lane);
      UNROLL(e, OWN_VEC4S) sum[m][e] += weight * v[n][e];
    }
  }
}

void run(int id) {
  // The last workgroup repeats the last team, to reach the barriers.
  int team = min(id / LANES, TEAMS - 1), split = team / ROW_TILES / HEADS, end = 0;
  int first_row = team % ROW_TILES * TILE_ROWS;
  head = team / ROW_TILES % HEADS;
  UNROLL(m, TILE_ROWS) {
    int row = min(first_row + m, SHARING * QUERIES - 1);
    query_head[m] = head * SHARING + row / QUERIES;
    query[m] = row % QUERIES;
    end = end > END_OF(m) ? end : END_OF(m); // In a loop, SwiftShader misfolds a max of constants.
    top[m] = LOWEST; // So that leading keys with a score of -inf get a weight of 0.
    total[m] = 0.0;
    UNROLL(e, OWN_VEC4S) sum[m][e] = VEC4(0);
  }

  // A barrier needs every team to take as many turns.
  int turns = USES_BARRIERS ? ROUNDS : ((end + BLOCK - 1) / BLOCK - split + SPLITS - 1) / SPLITS;
  [[dont_unroll]] for (int turn = 0; turn < turns; ++turn) {
    int first = (turn * SPLITS + split) * BLOCK;
    find_scores(first);
    add_values(first, weigh_scores() ? LANES : 0);
  }
  MERGE_TEAM(total, add)

  UNROLL(m, TILE_ROWS) UNROLL(e, OWN_VEC4S) {
    int quad = e * LANES + LANE;
    if (id / LANES >= TEAMS || first_row + m >= SHARING * QUERIES || quad >= VALUE_VEC4S) continue;
#if IS_SPLIT
    int row = query_head[m] * QUERIES + query[m];
    write_part(row, split, quad, sum[m][e]);
    if (quad == 0) write_part(row, split, VALUE_VEC4S, VEC4(top[m], total[m], 0, 0));
#else
    write_y(query_head[m], query[m], quad, total[m] == 0.0 ? VEC4(0) : sum[m][e] / total[m]);
#endif
  }
}
