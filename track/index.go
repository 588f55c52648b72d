package track

import (
	"iter"
	"slices"
)

const (
	// keyBits is how many signs make a key. One fruit's two signatures share one of eight keys about half the time,
	// which is plenty when a frame shows several.
	keyBits = 16
	// bucketReach is how many of a key's fruit are compared, newest first, so a search costs the same on any map.
	bucketReach = 16
)

// index finds the fruit on the map that looks like a given one: locality-sensitive hashing on the signature.
// Each bucket is sorted, so that the index does not depend on the order it was filled in.
type index map[uint32][]uint32

func (s signature) keys() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for bit := 0; bit < dimensions && s.known(); bit += keyBits {
			if !yield(uint32(bit)<<keyBits | uint32(s[bit/64]>>(bit%64))&(1<<keyBits-1)) {
				return
			}
		}
	}
}

func (x index) add(s signature, id uint32) {
	for key := range s.keys() {
		at, _ := slices.BinarySearch(x[key], id)
		x[key] = slices.Insert(x[key], at, id)
	}
}

func (x index) remove(s signature, id uint32) {
	for key := range s.keys() {
		at, _ := slices.BinarySearch(x[key], id)
		if x[key] = slices.Delete(x[key], at, at+1); len(x[key]) == 0 {
			delete(x, key)
		}
	}
}

// like yields fruit that shares a key with a signature, some more than once.
func (x index) like(s signature) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for key := range s.keys() {
			bucket := x[key]
			for _, id := range bucket[max(0, len(bucket)-bucketReach):] {
				if !yield(id) {
					return
				}
			}
		}
	}
}
