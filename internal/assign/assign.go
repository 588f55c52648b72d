// Package assign solves the assignment problem on sparse graphs.
package assign

import (
	"cmp"
	"math"
	"slices"
)

// Edge is a possible pairing of a row with a column. Rows and columns are any integers.
type Edge struct {
	Row, Col int
	Cost     float64
}

// Solve returns, in order of row, the edges of least summed cost that use no row or column twice.
// Leaving a row or column unmatched is free, so only finite, negative costs are taken.
// The result does not depend on the order of the edges.
func Solve(edges []Edge) []Edge {
	useful := make([]Edge, 0, len(edges))
	for _, e := range edges {
		if e.Cost < 0 && !math.IsInf(e.Cost, -1) {
			useful = append(useful, e)
		}
	}
	slices.SortFunc(useful, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Col, b.Col), cmp.Compare(a.Cost, b.Cost))
	})
	g := newGraph(useful)
	for row := range g.taken {
		g.augment(row)
	}
	matched := useful[:0]
	for _, taken := range g.taken {
		if edge := g.arcs[taken].edge; edge != none {
			matched = append(matched, useful[edge])
		}
	}
	return matched
}
