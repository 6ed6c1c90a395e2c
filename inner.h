#define BIAS 12
