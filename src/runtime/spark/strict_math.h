#pragma once

// Spark calls Java's StrictMath for these, whose results are fixed bit for bit and often not the C library's: exp(1)
// is 2.7182818284590455. The methods and coefficients are those that StrictMath's specification names.

namespace firesteel::runtime::spark {

double strict_exp(double x);
double strict_cosh(double x);
double strict_log(double x);
double strict_log10(double x);

}  // namespace firesteel::runtime::spark
