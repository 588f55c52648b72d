package onnx

import (
	"fmt"
	"slices"
)

// Shortlist makes a detector whose output is [N, 4+classes, cells] return only the cells where one of the given
// classes scores above a new input of shape [1]. There is no limit on their number. The outputs become those cells'
// rows, [found, 4+classes], picture after picture, and which cells they are, [N, cells].
//
// It reports false, and changes nothing, if the model's version of ONNX lacks the operators.
func (m *Model) Shortlist(classes []int) bool {
	const compressSince = 9
	if !slices.ContainsFunc(m.Opsets, func(o *Opset) bool { return o.Domain == "" && o.Version >= compressSince }) {
		return false
	}
	const floor, best, kept, flat = "bushel/floor", "bushel/best", "bushel/kept", "bushel/flat"
	const mask, cells, rows, found = "bushel/mask", "bushel/cells", "bushel/rows", "bushel/found"
	g, output := m.Graph, m.Graph.Outputs[0].Name
	var scores []string
	for _, class := range classes {
		plane, score := fmt.Sprint("bushel/plane", class), fmt.Sprint("bushel/score", class)
		g.Constants = append(g.Constants, &Tensor{Name: plane, Element: int64Element, Longs: []int64{int64(4 + class)}})
		g.Nodes, scores = append(g.Nodes, node("Gather", score, output, plane).with("axis", 1)), append(scores, score)
	}
	g.Constants = append(g.Constants, &Tensor{Name: flat, Element: int64Element, Shape: []int64{1}, Longs: []int64{-1}})
	g.Nodes = append(g.Nodes,
		node("Max", best, scores...),
		node("Greater", kept, best, floor),
		node("Reshape", mask, kept, flat),
		transpose(cells, output, 0, 2, 1),
		node("Flatten", rows, cells).with("axis", 2),
		node("Compress", found, rows, mask).with("axis", 0),
	)
	g.Inputs = append(g.Inputs, value(floor, float32Element, []int64{1}))
	g.Outputs = []*Value{value(found, float32Element, nil), value(kept, boolElement, nil)}
	return true
}
