package place

import "sort"

// curve is a quantity that varies along a row: straight between its knots, which are in order, and level beyond them.
type curve []knot

type knot struct{ alongM, value float64 }

func (c curve) at(alongM float64) float64 {
	i := sort.Search(len(c), func(i int) bool { return c[i].alongM > alongM })
	if i == 0 || i == len(c) {
		return c[max(i-1, 0)].value
	}
	return c[i-1].value + (c[i].value-c[i-1].value)*(alongM-c[i-1].alongM)/(c[i].alongM-c[i-1].alongM)
}
