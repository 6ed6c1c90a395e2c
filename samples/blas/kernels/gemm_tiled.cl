// C = alpha A B^T + beta C for an m x k A and an n x k B that are aligned and padded to whole
// tiles. C is column-major and holds whole packs. Slices of k are as in gemm_direct.cl.
//
// The host defines
//   TILE_M, TILE_N        the elements of C that a group computes
//   ITEM_M, ITEM_N        those that one item keeps in registers
//   TILE_K                the columns of A and B that a group takes at a time
//   STAGED                1 to pass tiles through local memory (GPUs), 0 to leave that to caches
//   A_ALONG_K, B_ALONG_K  1 if the operand is row-major, which needs STAGED
#define ITEMS_M (TILE_M / ITEM_M)
#define ITEMS_N (TILE_N / ITEM_N)
#define ITEMS (ITEMS_M * ITEMS_N)
#define PACKS_M (ITEM_M / PACK)
#define PACKS_N (ITEM_N / PACK)

// An item's part of C: sums[j][p] starts at row_of(p) and column_of(j) of the tile.
typedef pack Sums[ITEM_N][PACKS_M];

#if STAGED

// The items' packs interleave, so that a warp reads a contiguous run of local memory. Items work in
// squares of 2 x 2, because a wide load costs half as much when neighbours share its address.
INLINE int item_m(void) { return (uint)get_local_id(0) / 2 % ITEMS_M; }
INLINE int item_n(void) { return (uint)get_local_id(0) / (2 * ITEMS_M) * 2 + get_local_id(0) % 2; }
INLINE int row_of(int p) { return (item_m() + p * ITEMS_M) * PACK; }
INLINE int column_of(int j) { return (item_n() + j / PACK * ITEMS_N) * PACK + j % PACK; }

// What differs between A and B, all of it known to the compiler.
typedef struct {
  int rows;      // Of a tile.
  bool along_k;  // Packs in global memory run along k, and are turned on their way to local memory.
} Side;
#define A_SIDE ((Side){TILE_M, A_ALONG_K})
#define B_SIDE ((Side){TILE_N, B_ALONG_K})

// A tile in local memory is TILE_K lines of packs. A spare pack in each spreads the stores of a
// turned tile over the banks.
#define LINE_PACKS(rows, along_k) ((rows) / PACK + (along_k))
#define A_LINE LINE_PACKS(TILE_M, A_ALONG_K)
#define B_LINE LINE_PACKS(TILE_N, B_ALONG_K)
// The packs of a tile that each item moves.
#define LOADS(rows) ((rows) * TILE_K / (PACK * ITEMS))

// The packs of a tile that are contiguous in global memory.
INLINE uint run_of(Side side) { return (side.along_k ? TILE_K : side.rows) / PACK; }

// An item's way through the tiles of one operand.
typedef struct {
  global const pack* next;
  long between_loads;
  long between_tiles;
} Reader;

INLINE Reader reader_of(Side side, global const number* tile, Place at) {
  const uint id = get_local_id(0);
  const long between_runs = (side.along_k ? at.row : at.column) / PACK;
  const Reader reader = {
      (global const pack*)tile + id / run_of(side) * between_runs + id % run_of(side),
      ITEMS / run_of(side) * between_runs, side.along_k ? TILE_K / PACK : TILE_K * between_runs};
  return reader;
}

// Global memory to registers. The last tile is read again and again, which spares a branch.
INLINE void fetch(Side side, pack* fetched, Reader* reader, bool is_last) {
#pragma unroll
  for (int l = 0; l < LOADS(side.rows); ++l) fetched[l] = reader->next[l * reader->between_loads];
  reader->next += is_last ? 0 : reader->between_tiles;
}

// Registers to local memory.
INLINE void stash(Side side, local pack* tile, const pack* fetched) {
  const uint id = get_local_id(0);
  const int line_packs = LINE_PACKS(side.rows, side.along_k);
#pragma unroll
  for (int l = 0; l < LOADS(side.rows); ++l) {
    const int run = id / run_of(side) + l * (ITEMS / run_of(side));
    const int within = id % run_of(side);
    if (side.along_k) {
      local number* turned = (local number*)(tile + within * PACK * line_packs) + run;
#pragma unroll
      for (int i = 0; i < PACK; ++i) turned[i * line_packs * PACK] = lane(fetched[l], i);
    } else {
      tile[run * line_packs + within] = fetched[l];
    }
  }
}

typedef struct {
  pack a[TILE_K * A_LINE];
  pack b[TILE_K * B_LINE];
} Tiles;

// An item's part of one column of A and of B.
typedef struct {
  pack a[PACKS_M];
  pack b[PACKS_N];
} Fragments;

// Local memory to registers. The constants come last, so that all loads share one address.
INLINE void read_fragments(Fragments* to, local const Tiles* tiles, int k) {
#pragma unroll
  for (int p = 0; p < PACKS_M; ++p) to->a[p] = (tiles->a + item_m())[k * A_LINE + p * ITEMS_M];
#pragma unroll
  for (int p = 0; p < PACKS_N; ++p) to->b[p] = (tiles->b + item_n())[k * B_LINE + p * ITEMS_N];
}

// Snakes up and down the columns, so that each product shares an operand with the one before, and
// the GPU need not read it from the register file again.
INLINE void add_products(Sums sums, const Fragments* from) {
#pragma unroll
  for (int step = 0; step < ITEM_N * ITEM_M; ++step) {
    const int j = step / ITEM_M;
    const int i = j % 2 == 0 ? step % ITEM_M : ITEM_M - 1 - step % ITEM_M;
    const number a = lane(from->a[i / PACK], i % PACK);
    const number b = lane(from->b[j / PACK], j % PACK);
    Unpacked sum = {sums[j][i / PACK]};
    sum.at[i % PACK] = multiply_add(a, b, sum.at[i % PACK]);
    sums[j][i / PACK] = sum.whole;
  }
}

// A fetch that stays in flight across the loop's end cannot be put off by the compiler, so it hides
// its latency even from a lone group. That takes registers, which the largest sums do not leave.
#define FETCHES_EARLY (sizeof(Sums) < 512)

// Every transfer starts well ahead of its use. While one column is multiplied, the next is read from
// local memory; while one tile is multiplied, the next is on its way from global memory. Two copies
// of the tiles alternate, so one barrier for each is enough.
INLINE void accumulate(Sums sums, global const number* a, Place a_at, global const number* b,
                       Place b_at, int depth, local Tiles tiles[2]) {
  Reader a_reader = reader_of(A_SIDE, a, a_at);
  Reader b_reader = reader_of(B_SIDE, b, b_at);
  pack a_fetched[LOADS(TILE_M)];
  pack b_fetched[LOADS(TILE_N)];
  Fragments fragments[2];
  int current = 0;
#define FETCH(is_last) \
  (fetch(A_SIDE, a_fetched, &a_reader, is_last), fetch(B_SIDE, b_fetched, &b_reader, is_last))

  FETCH(depth <= TILE_K);
  stash(A_SIDE, tiles[0].a, a_fetched);
  stash(B_SIDE, tiles[0].b, b_fetched);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (FETCHES_EARLY) FETCH(depth <= 2 * TILE_K);
  read_fragments(&fragments[0], &tiles[0], 0);
  // Without this, LLVM merges the loads above with their twins in the loop, just before their use.
  barrier(CLK_LOCAL_MEM_FENCE);

  int left = depth;
#pragma unroll 1
  do {
    if (!FETCHES_EARLY) FETCH(left <= 2 * TILE_K);
#pragma unroll
    for (int k = 0; k < TILE_K; ++k) {
      if (k == TILE_K - 1) {
        current ^= 1;
        stash(A_SIDE, tiles[current].a, a_fetched);
        stash(B_SIDE, tiles[current].b, b_fetched);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (FETCHES_EARLY) FETCH(left <= 3 * TILE_K);
      }
      read_fragments(&fragments[(k + 1) % 2], &tiles[current], (k + 1) % TILE_K);
      add_products(sums, &fragments[k % 2]);
    }
    left -= TILE_K;
  } while (left > 0);
}

#else

// A CPU runs the items of a group one after another, so each takes a solid block.
INLINE int row_of(int p) { return get_local_id(0) % ITEMS_M * ITEM_M + p * PACK; }
INLINE int column_of(int j) { return get_local_id(0) / ITEMS_M * ITEM_N + j; }

INLINE void accumulate(Sums sums, global const number* a, Place a_at, global const number* b,
                       Place b_at, int depth) {
  a += row_of(0);
  b += column_of(0);
  for (int k = 0; k < depth; ++k, a += a_at.column, b += b_at.column) {
#pragma unroll
    for (int e = 0; e < ITEM_N * PACKS_M; ++e) {
      const int j = e / PACKS_M, p = e % PACKS_M;
      sums[j][p] = pack_multiply_add(((global const pack*)a)[p], b[j], sums[j][p]);
    }
  }
}

#endif

// Writes the sums that lie within the `rows` x `columns` that C has from this tile on. Going column
// by column keeps few registers busy, which leaves the compiler a free hand in the main loop.
INLINE void write_sums(Sums sums, number alpha, number beta, global number* c, long column_step,
                       int rows, int columns) {
#define IS_INSIDE (row_of(p) < rows && column_of(j) < columns)
#define IN_C (*(global pack*)(c + row_of(p) + column_of(j) * column_step))
#pragma unroll
  for (int j = 0; j < ITEM_N; ++j) {
    pack old[PACKS_M];
#pragma unroll
    for (int p = 0; p < PACKS_M; ++p) old[p] = IS_INSIDE && !equals(beta, 0) ? IN_C : (pack)0;
#pragma unroll
    for (int p = 0; p < PACKS_M; ++p) {
      if (IS_INSIDE) IN_C = pack_multiply_add(sums[j][p], alpha, pack_multiply(old[p], beta));
    }
  }
}

kernel GROUP_OF(ITEMS) void gemm_tiled(long m, long n, int k, int share, int slices, number alpha,
                                       global const number* a, Place a_at, global const number* b,
                                       Place b_at, number beta, global number* c, Place c_at) {
  const long top = get_group_id(0) * (long)TILE_M;
  const long left = get_group_id(1) * (long)TILE_N;
  const uint batch = (uint)get_group_id(2) / slices;
  const int start = (uint)get_group_id(2) % slices * share;
  const int depth = min(share, k - start);
  a += position(a_at, top, start, batch);
  b += position(b_at, left, start, batch);

  Sums sums;
#pragma unroll
  for (int e = 0; e < ITEM_N * PACKS_M; ++e) sums[e / PACKS_M][e % PACKS_M] = 0;
#if STAGED
  local Tiles tiles[2];
  accumulate(sums, a, a_at, b, b_at, depth, tiles);
#else
  accumulate(sums, a, a_at, b, b_at, depth);
#endif
  write_sums(sums, alpha, beta, c + position(c_at, top, left, get_group_id(2)), c_at.column,
             min(m - top, (long)TILE_M), min(n - left, (long)TILE_N));
}
