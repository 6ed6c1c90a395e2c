#include "generator.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <string_view>
#include <vector>

namespace kiln::test::random_kernels {
namespace {

// A grammar. In a rule, `$x` is a random expansion of the symbol x, and `@x` is a choice that holds
// throughout that use of the rule:
//   @T an integer type    @U the unsigned type in which its arithmetic cannot overflow
//   @V a number of lanes    @P a pointer that can be written through
//   @I a loop counter of its own      @N a small positive number
// $B is a block, $W a loop's body, $D a default case, $L a label, $X a `break` or `continue`.
// Expressions have no side effects, so their order does not matter.
struct Symbol {
  char name;
  std::vector<std::string_view> leaves;  ///< Rules that are sure to end soon.
  std::vector<std::string_view> rules;
};

const std::vector<Symbol> grammar = {
    {'v', {"s->a", "s->b", "s->c", "s->d", "s->e", "s->f", "s->g", "s->h", "s->v.x", "s->v.w"}, {}},
    {'k',
     {"0", "1", "-1", "@N", "-@N", "255", "32768", "INT_MAX", "INT_MIN", "0x9e3779b9u", "LONG_MIN",
      "0xc2b2ae3d27d4eb4fUL"},
     {}},
    {'o', {"+", "-", "*", "&", "|", "^"}, {}},
    {'r', {"<", "<=", ">", ">=", "==", "!="}, {}},
    {'b', {"min", "max", "add_sat", "sub_sat", "hadd", "rotate", "mul_hi"}, {}},
    // Integers.
    {'e',
     {"$v", "$v", "$v", "$v", "$k", "s->id"},
     {"$v",
      "(@T)((@U)$e $o (@U)$e)",
      "(@T)((@U)$e $o (@U)$e)",
      "(@T)((@U)$e $o (@U)$k)",
      "(@T)((@U)$e << $e)",
      "(@T)((@T)$e >> $e)",
      "(@T)((@T)$e >> @N)",
      "(@T)((@T)$e / (@T)((@T)$e & ~1 | 2))",
      "(@T)((@T)$e % (@T)((@T)$e & ~1 | 2))",
      "(@T)((@T)$e % @N)",
      "(@T)((@T)$e / @N)",
      "$b((@T)$e, (@T)$e)",
      "popcount((@T)$e)",
      "clz((@T)$e)",
      "convert_@T_sat($e)",
      "($c ? (@T)$e : (@T)$e)",
      "(int)$c",
      "FIELD(@P, @T, $e)",
      "FIELD(table, @T, $e)",
      "array[(uint)$e % 7]",
      "as_uint((float)$f)",
      "convert_@T_sat_rte($f)",
      "(@T)((@T@V)((@T)$e) ^ VECTOR(@P, @T, @V, $e)).s1",
      "as_long(as_short4((long)$e).zxwy)",
      "any(as_char4((uint)$e) $r as_char4(s->v.y))",
      "(int)(s->@P $r s->@P + (uint)$e % 2)"}},
    // Conditions.
    {'c',
     {"($v & @N)", "((@T)$v $r (@T)$v)"},
     {"(($e & 4) != 0)", "((@T)$e $r (@T)$e)", "($c && $c)", "($c || $c)", "!$c", "($f $r $f)"}},
    // Floats, which stay far from overflow and underflow.
    {'f',
     {"(float)(char)$v", "(0.37f * (char)$v)", "@N.25f"},
     {"($f + $f)", "($f - $f)", "($f * $f)", "fma($f, $f, $f)", "rint($f)", "floor($f)",
      "-($f + 1)", "fabs($f)", "($c ? $f : $f)", "(0x1p-20f * (int)$e)"}},
    // Statements.
    {'s',
     {"$v ^= $e;", "$v = $e;", "$v = (ulong)$v * 31 + $e;", "FIELD(@P, @T, $e) = $e;",
      "FIELD(@P, @T, $e) ^= $e;", "array[(uint)$e % 7] += $e;",
      "SET_VECTOR(@P, @T, @V, $e, (@T@V)((@T)$e) ^ VECTOR(table, @T, @V, $e));",
      "s->v = s->v.wzxy $o (uint4)((uint)$e, (uint)$e, s->v.lo);",
      "s->@P = s->@P_choices + (uint)$e % 3 * 16;", "s->own = $c ? s->spare : s->own_choices;",
      "s->table = $c ? (constant uchar*)table + 32 : s->extra;", "BLOCK(@P) = BLOCK(table);",
      "BLOCK(spare) = BLOCK(@P);", "{ const uint old = s->c; s->c = s->g; s->g = old; }",
      "atomic_add(s->counters, (int)$e);", "atomic_max(s->counters + 1, (int)$e);",
      "if ($c && s->fuel-- > 0) goto $L;", "if ($c && $c) return;", "$X"},
     {"$s", "if ($c) {\n$B}", "if ($c) {\n$B} else {\n$B}",
      "for (@I = 0; @I < (uint)$e % 5; ++@I) {\n$W}", "for (@I = 0; @I < 3; ++@I) {\n$W}",
      "while ($c && s->fuel-- > 0) {\n$W}",
      "@I = $e;\ndo {\n$v = FIELD(@P, @T, @I);\n} while (++@I % 4 != 0 && $c);",
      "do {\n$W} while ($c && s->fuel-- > 0);",
      "switch ((uint)$e % 7) {\ncase 0:\n$Bcase 2:\n$Bbreak;\ncase 3: case 6:\n$Bbreak;\n$D}"}},
};

constexpr std::string_view program_head = R"(#pragma OPENCL FP_CONTRACT OFF
#define ALIAS(T) typedef T __attribute__((may_alias)) any_##T;
ALIAS(char) ALIAS(uchar) ALIAS(short) ALIAS(ushort) ALIAS(int) ALIAS(uint) ALIAS(long) ALIAS(ulong)
typedef struct __attribute__((may_alias)) { uchar tag[2]; short parts[5]; uint last; } any_Block;

#define SPACE_own private
#define SPACE_spare private
#define SPACE_shared local
#define SPACE_far global
#define SPACE_table constant

// Each pointer has 32 bytes after it, and is aligned to 16.
#define AS(p, T) ((SPACE_##p any_##T*)s->p)
#define FIELD(p, T, i) AS(p, T)[(uint)(i) % (32 / sizeof(T))]
#define BLOCK(p) AS(p, Block)[1]
#define LANE(p, T, N, i, k) AS(p, T)[(uint)(i) % (32 / sizeof(T) - N + 1) + k]
#define VECTOR(p, T, N, i) VECTOR##N(p, T, i)
#define VECTOR2(p, T, i) (T##2)(LANE(p, T, 2, i, 0), LANE(p, T, 2, i, 1))
#define VECTOR3(p, T, i) (T##3)(LANE(p, T, 3, i, 0), LANE(p, T, 3, i, 1), LANE(p, T, 3, i, 2))
#define VECTOR4(p, T, i) (T##4)(LANE(p, T, 4, 0, 0), VECTOR3(p, T, i))
#define SET_VECTOR(p, T, N, i, value) \
  do { \
    const uint at = i; \
    const T##N lanes = value; \
    LANE(p, T, N, at, 0) = lanes.s1; \
    LANE(p, T, N, at, 1) = lanes.s0; \
  } while (0)

constant ulong table[8] __attribute__((aligned(16))) = {
    0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89,
    0x452821e638d01377, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917};

typedef struct {
  char a; ushort b; uint c; int d; long e; ulong f; uint g; uchar h;
  uint4 v;
  int fuel, id;
  private uchar *own, *own_choices, *spare;
  local uchar *shared, *shared_choices;
  global uchar *far, *far_choices;
  constant uchar *table, *extra;
  local int* counters;
} State;
)";

constexpr std::string_view program_tail = R"(
kernel void test(global ulong* memory, constant ulong* extra) {
  const uint id = get_local_id(0);
  global any_ulong* mine = (global any_ulong*)memory + 16 * get_global_id(0);
  any_ulong own[8] __attribute__((aligned(16))), spare[4] __attribute__((aligned(16)));
  local any_ulong shared[16][8] __attribute__((aligned(16)));
  local int counters[2];
  local uchar bytes[16];
  uint array[7];
  for (int i = 0; i < 8; ++i) {
    own[i] = spare[i / 2] = mine[i] * 3;
    shared[id][i] = array[i % 7] = mine[i] >> 7;
  }
  if (id < 2) counters[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  State state = {mine[8], mine[9], mine[10], mine[11], mine[12], mine[13], mine[14], mine[15],
                 (uint4)(id, 1, 2, 3), 12, id, (uchar*)own, (uchar*)own, (uchar*)spare,
                 (local uchar*)shared[id], (local uchar*)shared[id],
                 (global uchar*)mine, (global uchar*)mine,
                 (constant uchar*)table, (constant uchar*)extra, counters};
  State* s = &state;
  for (uint round = 0; round < 2 + extra[0] % 2; ++round) {
    first(s, array);
    bytes[id] = s->c;
    barrier(CLK_LOCAL_MEM_FENCE);
    s->f += bytes[(id + s->b) % 16] + shared[(id + 1) % 16][s->g % 8] + counters[round % 2];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  second(s, array);

  ulong digest = 0;
  for (int i = 0; i < 8; ++i) {
    digest = (digest * 31 + own[i]) * 31 + spare[i / 2] + shared[id][i] * 7 + array[i % 7];
  }
  mine[8] = digest;
  mine[9] = upsample(upsample((ushort)upsample((uchar)s->a, s->h), s->b), s->c);
  mine[10] = upsample(s->g, (uint)s->d);
  mine[11] = s->e;
  mine[12] = s->f;
  mine[13] = upsample(s->v.x, s->v.y);
  mine[14] = upsample(s->v.z, s->v.w);
  mine[15] = s->fuel;
}
)";

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  std::string function(std::string_view name) {
    counters_ = 0;
    labels_ = 0;
    std::string body;
    for (int i = 0; i < 3; ++i) body += block(2);
    while (labels_ < label_count) body += label();
    // PoCL crashes on a kernel that holds both barriers and loops with two ways in.
    std::string head =
        "\n__attribute__((noinline)) void " + std::string(name) + "(State* s, uint* array) {\n";
    // A goto may enter a loop from the side, so its counter always has a value.
    for (unsigned i = 0; i < counters_; ++i) head += "uint i" + std::to_string(i) + " = 0;\n";
    return head + body + "}\n";
  }

 private:
  static constexpr unsigned label_count = 3;
  static constexpr int expression_depth = 2;

  // Not a standard distribution: those differ between libraries.
  unsigned below(std::size_t limit) { return random_() % limit; }

  std::string label() { return "label" + std::to_string(labels_++) + ":;\n"; }

  std::string block(int depth) {
    std::string text;
    for (unsigned count = 1 + below(2); count > 0; --count) {
      if (labels_ < label_count && below(6) == 0) text += label();
      text += symbol('s', depth) + "\n";
    }
    return text;
  }

  std::string symbol(char name, int depth) {
    if (name == 'B') return block(depth);
    if (name == 'D') return "default:\n" + symbol('s', depth) + "\n";
    if (name == 'L') return "label" + std::to_string(below(label_count));
    if (name == 'W') {
      ++loop_depth_;
      std::string body = block(depth);
      --loop_depth_;
      return body;
    }
    if (name == 'X') {
      if (loop_depth_ == 0) return symbol('s', 0);
      return expand(below(2) == 0 ? "if ($c) break;" : "if ($c) continue;", 's', 0);
    }
    const Symbol& found = *std::ranges::find(grammar, name, &Symbol::name);
    const auto& rules = depth > 0 && !found.rules.empty() ? found.rules : found.leaves;
    return expand(rules[below(rules.size())], name, depth);
  }

  std::string expand(std::string_view rule, char parent, int depth) {
    static constexpr std::array types = {"char", "uchar", "short", "ushort",
                                         "int",  "uint",  "long",  "ulong"};
    static constexpr std::array pointers = {"own", "shared", "far"};
    const std::string_view type = types[below(types.size())];
    const std::map<char, std::string> choices = {
        {'T', std::string(type)},
        {'U', type.ends_with("long") ? "ulong" : "uint"},
        {'V', std::to_string(2 + below(3))},
        {'P', pointers[below(pointers.size())]},
        {'N', std::to_string(2 + below(30))},
        {'I', rule.find("@I") != std::string_view::npos ? "i" + std::to_string(counters_++) : ""}};
    std::string text;
    for (std::size_t i = 0; i < rule.size(); ++i) {
      if (rule[i] == '@') {
        text += choices.at(rule[++i]);
      } else if (rule[i] == '$') {
        const char child = rule[++i];
        const bool starts_expression = parent == 's' && (child == 'e' || child == 'c');
        text += symbol(child, starts_expression ? expression_depth : depth - 1);
      } else {
        text += rule[i];
      }
    }
    return text;
  }

  std::mt19937_64 random_;
  unsigned counters_ = 0;
  unsigned labels_ = 0;
  unsigned loop_depth_ = 0;
};

}  // namespace

std::string generate(std::uint64_t seed) {
  Generator generator(seed);
  std::string program(program_head);
  for (const char* name : {"first", "second"}) program += generator.function(name);
  return program.append(program_tail);
}

}  // namespace kiln::test::random_kernels
