// Random thresholds that are spread evenly over a picture's samples.
#include "visibility/view.glsl"

// A permutation that keeps 0, and in which no step carries from high bits to low ones (after Laine and Karras, 2011).
uint scramble(uint bits, uint seed) {
    bits *= seed | 1;
    bits ^= bits * 0x9e3779bau;
    bits *= (seed >> 12) | 1;
    return bits ^ (bits * 0x85ebca6au);
}

// The same in which no step carries from low bits to high ones, so the first 2^k numbers stay among themselves.
uint shuffle(uint index, uint seed) {
    return bitfieldReverse(scramble(bitfieldReverse(index), seed));
}

// Any aligned run of 2^k indices has one threshold in each of 2^k strata. Index 0 has 0, and 2^32 would be 1.
uint stratified(uint index, uint seed) {
    return bitfieldReverse(scramble(index, hash(seed)));
}

bool isWithin(uint threshold, float share) {
    return share >= float(max(threshold >> 8, 1)) / (1 << 24);
}

// Whether this sample is among a `share` of all. Sample 0 has the threshold `first`.
bool isAmong(float share, uint seed, uint first) {
    uint threshold = first;
    // Scrambling would leave sample 0 as it is, and a moving picture has no other.
    if (frame.sample_index != 0) {
        // Layers that took their samples in the same order would never blend with each other.
        threshold ^= stratified(shuffle(frame.sample_index, seed), seed);
    }
    return isWithin(threshold, share);
}

// The same for a share that may vary much within the pixel. Each sixteenth of the pixel then has its own stratified
// thresholds, which interleave as in a Latin square. Samples visit those unevenly, so an even share does better without.
bool isAmongNearby(float share, uint seed, bool varies_much) {
    uint threshold = hash(~seed);
    if (frame.sample_index != 0) {
        uint subpixel = shuffle(frame.sample_subpixel, seed);
        uint visit = shuffle(frame.sample_visit, hash(seed + frame.sample_subpixel));
        uint index = varies_much ? visit ^ subpixel ^ (subpixel << 4) : shuffle(frame.sample_index, seed);
        threshold ^= stratified(index, seed);
    }
    return isWithin(threshold, share);
}
