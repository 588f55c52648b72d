package assign

import "slices"

// Cascade solves each level in turn, among the rows and columns that earlier levels left. It overwrites the levels.
func Cascade(levels ...[]Edge) []Edge {
	var matched []Edge
	rows, columns := map[int]bool{}, map[int]bool{}
	for _, edges := range levels {
		for _, e := range Solve(slices.DeleteFunc(edges, func(e Edge) bool { return rows[e.Row] || columns[e.Col] })) {
			rows[e.Row], columns[e.Col] = true, true
			matched = append(matched, e)
		}
	}
	return matched
}
