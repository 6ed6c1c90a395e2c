// global: 1
// local: 1
// checks: functions may be overloaded on the constant and global address spaces
// expect: 6 -7
constant int five = 5;
__attribute__((overloadable)) int read(constant int* p);
__attribute__((overloadable)) int read(global const int* p) { return -*p; }

kernel void test(global const int* in, global int* out) {
  out[0] = read(&five);
  out[1] = read(in + 7);
}

__attribute__((overloadable)) int read(constant int* p) { return *p + 1; }
