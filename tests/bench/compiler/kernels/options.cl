// Black-Scholes prices of a call option at n expiry dates, added up.
float normal_cdf(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

kernel void options(global const float* in, global float* out, int n) {
  const float spot = 20 + 10 * in[get_global_id(0)], strike = 25, rate = 0.02f, volatility = 0.3f;
  float sum = 0;
  for (int month = 1; month <= n; ++month) {
    const float years = month / 12.0f, spread = volatility * sqrt(years);
    const float d = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
    sum += spot * normal_cdf(d) - strike * pow(1 + rate, -years) * normal_cdf(d - spread);
  }
  out[get_global_id(0)] = sum;
}
