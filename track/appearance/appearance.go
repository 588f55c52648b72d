// Package appearance compares fruit by its embedding. Tracks keep whole embeddings, and the map keeps binary signatures.
package appearance

import (
	"math"
	"math/bits"
)

const (
	// Dimensions is the length of an embedding.
	Dimensions = 128
	// MatchCosine is the least at which two fruit may match.
	MatchCosine = 0.68
	// MatchSigns is the Hamming distance beyond which signatures hardly reach that.
	MatchSigns = 42
	// SureCosine is so close that two such fruit identify a place where there are no more.
	SureCosine = 0.8
	// SignLoss is the cosine between a random vector and its signs: the root of 2 over pi.
	SignLoss = 0.798
)

// Embedding is a vector of signed bytes whose direction describes a fruit and its leaves. It is empty if unknown.
type Embedding []byte

// Cosine is 1 for the same embedding, about 0 for unrelated fruit, and NaN if either is unknown.
func (a Embedding) Cosine(b Embedding) float64 {
	if len(a) == 0 || len(b) == 0 {
		return math.NaN()
	}
	var ab, aa, bb int32
	first, second := (*[Dimensions]byte)(a), (*[Dimensions]byte)(b)
	for i := range first {
		x, y := int32(int8(first[i])), int32(int8(second[i]))
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return float64(ab) / math.Sqrt(max(1, float64(aa)*float64(bb)))
}

// Blend returns a moved towards b, which must be known, by a share of the way.
func (a Embedding) Blend(b Embedding, share float64) Embedding {
	if len(a) == 0 {
		return b
	}
	mixed, parts := make(Embedding, Dimensions), int32(share*256)
	for i := range mixed {
		mixed[i] = byte((int32(int8(a[i]))*(256-parts) + int32(int8(b[i]))*parts + 128) >> 8)
	}
	return mixed
}

// Signature is an embedding's signs, at an eighth of the size and little loss. The zero value is unknown.
type Signature [Dimensions / 64]uint64

func (a Embedding) Signature() (s Signature) {
	for i, x := range a {
		s[i/64] |= uint64(^x>>7) << (i % 64)
	}
	return s
}

// Hamming counts the signs that two signatures differ in: about 20 for one fruit, and 64 for unrelated ones.
func (s Signature) Hamming(t Signature) int {
	return bits.OnesCount64(s[0]^t[0]) + bits.OnesCount64(s[1]^t[1])
}

// Nearest returns the index of the signature most like s, or -1 if none may match.
func (s Signature) Nearest(among []Signature) int {
	nearest, fewest := -1, MatchSigns+1
	for i, other := range among {
		if d := s.Hamming(other); d < fewest && s != (Signature{}) && other != (Signature{}) {
			nearest, fewest = i, d
		}
	}
	return nearest
}

// Keys yields a known signature's keys for locality-sensitive hashing. One fruit's two signatures share one of the eight
// about half the time, which is plenty when a frame shows several fruit.
func (s Signature) Keys(yield func(uint32) bool) {
	const keyBits = 16
	for bit := 0; bit < Dimensions && s != (Signature{}); bit += keyBits {
		if !yield(uint32(bit)<<keyBits | uint32(s[bit/64]>>(bit%64))&(1<<keyBits-1)) {
			return
		}
	}
}

// Embedding returns the vector with these signs. Its cosines are SignLoss times the original's.
func (s Signature) Embedding() Embedding {
	if s == (Signature{}) {
		return nil
	}
	const typical = 18 // of a unit vector's components, times 256
	a := make(Embedding, Dimensions)
	for i := range a {
		a[i] = byte(int8(s[i/64]>>(i%64)&1)*2*typical - typical)
	}
	return a
}
