package track

import "iter"

const (
	// keyBits is how many signs make a key. One fruit's two signatures share one of eight keys about half the time,
	// which is plenty when a frame shows several.
	keyBits = 16
	// bucketReach is how many of a key's landmarks are compared, newest first, so a search costs the same on any map.
	bucketReach = 32
)

// index finds the landmarks that look like a given fruit: locality-sensitive hashing on the signature.
type index map[uint32][]address

// address is where a landmark is on the map.
type address struct{ view, place uint32 }

func (s signature) keys() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for bit := 0; bit < dimensions && s.known(); bit += keyBits {
			if !yield(uint32(bit)<<keyBits | uint32(s[bit/64]>>(bit%64))&(1<<keyBits-1)) {
				return
			}
		}
	}
}

func (x index) add(s signature, at address) {
	for key := range s.keys() {
		x[key] = append(x[key], at)
	}
}

// like yields landmarks that share a key with a signature, some more than once.
func (x index) like(s signature) iter.Seq[address] {
	return func(yield func(address) bool) {
		for key := range s.keys() {
			bucket := x[key]
			for _, at := range bucket[max(0, len(bucket)-bucketReach):] {
				if !yield(at) {
					return
				}
			}
		}
	}
}
