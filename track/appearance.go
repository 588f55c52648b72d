package track

import (
	"math"
	"math/bits"
)

const dimensions = 128

// appearance is a vector of signed bytes whose direction describes a fruit and its leaves. It is empty if unknown.
type appearance []byte

func appearanceOf(vector []byte) appearance {
	if len(vector) != dimensions {
		return nil
	}
	return vector
}

// cosine compares two known appearances: 1 is the same, and unrelated fruit gives about 0.
func (a appearance) cosine(b appearance) float64 {
	var ab, aa, bb int32
	first, second := (*[dimensions]byte)(a), (*[dimensions]byte)(b)
	for i := range first {
		x, y := int32(int8(first[i])), int32(int8(second[i]))
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return float64(ab) / math.Sqrt(max(1, float64(aa)*float64(bb)))
}

// blend returns a moved towards b by a share of the way.
func (a appearance) blend(b appearance, share float64) appearance {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	mixed := make(appearance, dimensions)
	parts := int32(share * 256)
	for i := range mixed {
		mixed[i] = byte((int32(int8(a[i]))*(256-parts) + int32(int8(b[i]))*parts + 128) >> 8)
	}
	return mixed
}

// signature is an appearance's signs. It is all that the map keeps, at an eighth of the size and little loss.
// The zero value is unknown.
type signature [dimensions / 64]uint64

func (a appearance) signature() signature {
	var s signature
	for i, x := range a {
		s[i/64] |= uint64(^x>>7) << (i % 64)
	}
	return s
}

func (s signature) known() bool { return s != signature{} }

// differing counts the signs that two signatures disagree on: about 20 for one fruit, and 64 for unrelated ones.
func (s signature) differing(t signature) int {
	return bits.OnesCount64(s[0]^t[0]) + bits.OnesCount64(s[1]^t[1])
}

// appearance returns the vector with these signs. Its cosines are signLoss times the original's.
func (s signature) appearance() appearance {
	if !s.known() {
		return nil
	}
	const typical = 18 // of a unit vector's components, times 256
	a := make(appearance, dimensions)
	for i := range a {
		a[i] = byte(int8(s[i/64]>>(i%64)&1)*2*typical - typical)
	}
	return a
}

// signLoss is the cosine between a random vector and its signs: the root of 2 over pi.
const signLoss = 0.798
