/* Logarithms and powers from the four operations, whose bits are the same on every processor. Those of the C
   library are not. They are good to twelve digits. */
#pragma once

/* Of a number above 0. */
double logarithm(double value);

/* Of a base that is not negative. */
double power_of(double base, double exponent);
