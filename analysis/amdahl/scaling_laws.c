#include "analysis/amdahl/scaling_laws.h"

#include <math.h>

/* Allows a speed-up of 10 for a serial fraction of 0.1, which has no exact double. */
static constexpr double ROUNDING_TOLERANCE = 1e-12;

double compute_amdahl_speedup(double serial_fraction, double speedup)
{
    return 1 / (serial_fraction + (1 - serial_fraction) / speedup);
}

double compute_gustafson_speedup(double serial_fraction, double speedup)
{
    return serial_fraction == 1 ? 1 : serial_fraction + (1 - serial_fraction) * speedup;
}

struct amdahl_check check_amdahl_law(double serial_fraction, double speedup,
                                     double observed_speedup)
{
    const double parallel_time =
        1 / observed_speedup - serial_fraction; /* as a fraction of the original time */
    struct amdahl_check check = { observed_speedup <=
                                      compute_amdahl_speedup(serial_fraction, speedup) *
                                          (1 + ROUNDING_TOLERANCE),
                                  NAN, NAN, NAN, NAN };

    if (serial_fraction < 1 && parallel_time * observed_speedup >= -ROUNDING_TOLERANCE)
        check.required_speedup = parallel_time * observed_speedup > ROUNDING_TOLERANCE
                                     ? (1 - serial_fraction) / parallel_time
                                     : INFINITY;
    if (speedup > 1 && observed_speedup <= speedup)
        check.max_serial_fraction =
            fmin((1 / observed_speedup - 1 / speedup) / (1 - 1 / speedup), 1);
    if (serial_fraction < 1 && serial_fraction < observed_speedup) {
        check.original_serial_fraction = serial_fraction / observed_speedup;
        check.original_speedup = (observed_speedup - serial_fraction) / (1 - serial_fraction);
    }
    return check;
}
