// The AA pattern: where a cell's populations are stored, and how one operator becomes four kernels.
//
// In a step, a cell owns one slot for each direction i. It reads the population that arrives from
// that direction, collides, and writes the one that leaves in that direction into the same slot.
// No two cells share a slot, so one array is enough and cells may run in any order.
//
//   tick:  the slot of direction i is (x, opposite(i))
//   tock:  the slot of direction i is (x + c_i, i)
//
// A link that meets a wall keeps its tick slot in the tock. What left then comes back reversed one
// step later, which is halfway bounce-back.
//
// Defines:  WIDE_INDEX  for grids whose cells cannot be counted in 32 bits
//           PAIRS       the two halves of the grid are interleaved; see collide_pairs.cl

#ifdef WIDE_INDEX
typedef ulong cell_index;
#else
typedef uint cell_index;
#endif

#if BITS == 16
typedef half storage;
INLINE real load(global const storage* from, size_t at) { return vload_half(at, from); }
INLINE void store(global storage* to, size_t at, real value) { vstore_half(value, at, to); }
#else
typedef real storage;
INLINE real load(global const storage* from, size_t at) { return from[at]; }
INLINE void store(global storage* to, size_t at, real value) { to[at] = value; }
#endif

// The bits of a cell's flag byte, as in geometry.hpp.
enum { SOLID = 1, NEAR_SOLID = 2, LISTED = 4 };

typedef struct {
  uint size[3];
  uint closed;  // Bit 2 * axis for the low side, and the next for the high side. Others wrap.
} Box;

// What an operator is given.
typedef struct {
  global storage* populations[Q];
  Fluid fluid;
  bool tock;
  cell_index index;
  cell_index position;  // In the list, or else in the launch: where the cell's data is.
  uint option;          // Means what the operator wants it to.
  uint flag;
  cell_index stride[3][3];  // [axis][1 + c]: what a move by c adds to the index.
  uint walls;               // Bit i: link i meets a closed side of the box.
  uint obstacles;           // Bit i: link i meets a solid cell.
  cell_index last_lower;    // The last index in the lower half of the grid.
} Cell;

INLINE bool has(uint directions, int i) { return (directions >> i & 1) != 0; }

INLINE uint directions_towards(int axis, int sign) {
  uint directions = 0;
  UNROLLED for (int i = 0; i < Q; ++i) directions |= (uint)(c[i][axis] == sign) << i;
  return directions;
}

INLINE cell_index neighbour(const Cell* cell, int i) {
  return cell->index + cell->stride[2][1 + c[i][2]] + cell->stride[1][1 + c[i][1]] +
         cell->stride[0][1 + c[i][0]];
}

// Finds a cell's neighbours and walls. The compiler drops this from a tick, which needs neither.
INLINE void locate(Cell* cell, const Box* box, global const uchar* flags) {
  cell_index rest = cell->index;
  cell_index unit = 1;
  UNROLLED for (int axis = 0; axis < AXES; ++axis) {
    const cell_index size = box->size[axis];
    const cell_index above = axis + 1 < AXES ? rest / size : 0;
    const bool low = rest - above * size == 0;
    const bool high = rest - above * size == size - 1;
    cell->stride[axis][0] = low ? unit * (size - 1) : -unit;
    cell->stride[axis][2] = high ? -unit * (size - 1) : unit;
    cell->walls |= low && has(box->closed, 2 * axis) ? directions_towards(axis, -1) : 0;
    cell->walls |= high && has(box->closed, 2 * axis + 1) ? directions_towards(axis, 1) : 0;
    cell->last_lower = unit * ((size + 1) / 2) - 1;
    rest = above;
    unit *= size;
  }
  cell->flag = flags[cell->index];
  if (cell->flag & NEAR_SOLID) {
    UNROLLED for (int i = 1; i < Q; ++i) {
      cell->obstacles |= (uint)(flags[neighbour(cell, i)] & SOLID) << i;
    }
    cell->obstacles &= ~cell->walls;
  }
}

// Where the cell of that index is in each direction's buffer.
INLINE size_t place(const Cell* cell, cell_index index) {
#ifdef PAIRS
  return index <= cell->last_lower ? 2 * (size_t)index : 2 * (size_t)(index - cell->last_lower) - 1;
#else
  return index;
#endif
}

INLINE global storage* slot(const Cell* cell, int i) {
  const bool stays = !cell->tock || has(cell->walls | cell->obstacles, i);
  // Choosing between finished values compiles to selects, where choosing between sums would branch.
  const cell_index there = neighbour(cell, i);
  global storage* const reversed = cell->populations[opposite(i)];
  global storage* const forward = cell->populations[i];
  return (stays ? reversed : forward) + place(cell, stays ? cell->index : there);
}

// Reads the populations that stream into the cell in this step.
INLINE void receive(const Cell* cell, real* f) {
  UNROLLED for (int i = 0; i < Q; ++i) f[opposite(i)] = load(slot(cell, i), 0);
}

// Writes the populations that leave the cell in this step.
INLINE void send(const Cell* cell, const real* f) {
  UNROLLED for (int i = 0; i < Q; ++i) store(slot(cell, i), 0, f[i]);
}

// Reads back what `send` wrote in the step that has just run.
INLINE void recall(const Cell* cell, real* f) {
  UNROLLED for (int i = 0; i < Q; ++i) f[i] = load(slot(cell, i), 0);
}

// The array comes as one buffer for each direction, since a device may limit the size of one.
#define EACH_OF_9(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#define EACH_OF_19(X) EACH_OF_9(X) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16) X(17) X(18)
#define EACH_OF_27(X) EACH_OF_19(X) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26)
#define JOIN(a, b) a##b
#define EACH_OF(count) JOIN(EACH_OF_, count)
#define DECLARE_BUFFER(i) global storage* f##i,
#define NAME_BUFFER(i) f##i,

// A tock takes the groups in reverse, so each step begins with what the last one left in the cache.
INLINE cell_index item_number(bool tock) {
  const cell_index group = tock ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
  return group * (cell_index)get_local_size(0) + (cell_index)get_local_id(0);
}

// `Grid::launch` passes the arguments in this order.
#define PARAMETERS(Data)                                                                      \
  EACH_OF(Q)(DECLARE_BUFFER) global const uchar* flags, global Data* data, cell_index first,  \
      cell_index count, uint option, uint nx, uint ny, uint nz, uint closed, real omega_even, \
      real omega_odd, real force_x, real force_y, real force_z

// A launch is rounded up to whole groups, so its last work-items may be spare.
#define APPLY(name, whole_groups, tock, index, position)                         \
  const bool spare = item_number(tock) >= count;                                 \
  if (spare && !whole_groups) return;                                            \
  const cell_index item = spare ? 0 : item_number(tock);                         \
  const Box box = {{nx, ny, nz}, closed};                                        \
  const Fluid fluid = {omega_even, omega_odd, {force_x, force_y, force_z}};      \
  Cell cell = {{EACH_OF(Q)(NAME_BUFFER)}, fluid, tock, index, position, option}; \
  locate(&cell, &box, flags);                                                    \
  cell.flag |= spare ? SOLID : 0;                                                \
  name(&cell, data);

#define KERNELS(name, Data, whole_groups)                                           \
  kernel void name##_tick(PARAMETERS(Data)) {                                       \
    APPLY(name, whole_groups, false, first + item, item)                            \
  }                                                                                 \
  kernel void name##_tock(PARAMETERS(Data)) {                                       \
    APPLY(name, whole_groups, true, first + item, item)                             \
  }                                                                                 \
  kernel void name##_cells_tick(PARAMETERS(Data), global const cell_index* cells) { \
    APPLY(name, whole_groups, false, cells[first + item], first + item)             \
  }                                                                                 \
  kernel void name##_cells_tock(PARAMETERS(Data), global const cell_index* cells) { \
    APPLY(name, whole_groups, true, cells[first + item], first + item)              \
  }

// Makes the four kernels of `void name(const Cell* cell, global Data* data)`. Two run over `count`
// cells of the grid from `first`, and two over that stretch of a list of cell indices.
#define OPERATOR(name, Data) KERNELS(name, Data, false)

// The same for an operator with a barrier. Spare work-items call it too, as SOLID cells.
#define OPERATOR_WITH_BARRIER(name, Data) KERNELS(name, Data, true)
