#include "elementary.h"

BUILTIN double atan2(double y, double x) {
  const double rise = MAGNITUDE(y), run = MAGNITUDE(x);
  const bool isSteep = rise > run;
  const double ratio = (isSteep ? run : rise) / (isSteep ? rise : run);
  // Two zeros and two infinities have an angle, but no ratio.
  const double t = either(rise != run, ratio, rise == 0 ? 0.0 : 1.0);
  const double z = t * t;
  // (atan(t) / t - 1) / z on [0, 1].
  const double least =
      t * z *
          POLYNOMIAL(double, z, -0x1.53cdccadc92p-16, 0x1.d39e2b9a96d63p-13, -0x1.311a3186225b4p-10,
                     0x1.f956f7747fb7ep-9, -0x1.2ced4a9b72ef7p-7, 0x1.16256d64af30ap-6, -0x1.a71fcdfb7aec8p-6,
                     0x1.171339fec0f65p-5, -0x1.4f4394b893135p-5, 0x1.7ee3418a1ab02p-5, -0x1.ad327b2fb75ecp-5,
                     0x1.e1780670eb0b3p-5, -0x1.11089b58ba008p-4, 0x1.3b12b2ab4dab3p-4, -0x1.745d022aca62fp-4,
                     0x1.c71c709daf73fp-4, -0x1.2492491f9fef2p-3, 0x1.999999998405bp-3, -0x1.555555555544bp-2) +
      t;
  const double acute = isSteep ? M_PI_2 - least : least;
  return WITH_SIGN(as_long(x) < 0 ? M_PI - acute : acute, y);
}

BUILTIN double atan(double x) { return atan2(x, 1.0); }
