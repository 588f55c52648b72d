package geometry

import (
	"cmp"
	"slices"
)

// Weighted is a measurement, and how much it counts.
type Weighted struct{ Value, Weight float64 }

// Median returns the value at half of the total weight, or 0 if there is none. It sorts the values.
func Median(values []Weighted) float64 {
	slices.SortStableFunc(values, func(a, b Weighted) int { return cmp.Compare(a.Value, b.Value) })
	var total, below float64
	for _, v := range values {
		total += v.Weight
	}
	for _, v := range values {
		if below += v.Weight; below >= total/2 {
			return v.Value
		}
	}
	return 0
}
