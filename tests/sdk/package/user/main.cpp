#include <cstdio>

double compute();

int main() { std::printf("result: %.3f\n", compute()); }
