#pragma once

// Loops that do nothing but one kind of instruction, at the widest that the processor has. Each
// returns how much it did, which is 0 without AVX2.
namespace bedgram::peaks {

double int8();     // multiply-adds
double float64();  // multiply-adds
double loads();    // bytes, added from L1

}  // namespace bedgram::peaks
