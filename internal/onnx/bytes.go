package onnx

import (
	"encoding/binary"
	"math"
	"slices"
)

// TakeBytes makes the model take pictures as a decoder leaves them, [N,H,W,3] from 0 to 255, instead of planes from
// 0 to 1. That is a quarter of the bytes to move.
func (m *Model) TakeBytes() {
	const pixels, floats, planes, scale = "bushel/pixels", "bushel/floats", "bushel/planes", "bushel/scale"
	g, image, shape := m.Graph, m.Graph.Inputs[0].Name, m.InputShape()
	g.Inputs[0] = value(pixels, uint8Element, []int64{shape[0], shape[2], shape[3], shape[1]})
	if i := g.quantiserOfBytes(image); i >= 0 {
		// The runtime's integer convolutions want the channels last, so it cancels this against its own transposition.
		g.Nodes[i] = transpose(g.Nodes[i].Outputs[0], pixels, 0, 3, 1, 2)
		return
	}
	g.Constants = append(g.Constants, &Tensor{Name: scale, Element: float32Element, Floats: []float32{1.0 / 255}})
	// The cast comes first because TensorRT can do nothing else with bytes.
	g.Nodes = slices.Insert(g.Nodes, 0, cast(floats, pixels, float32Element), transpose(planes, floats, 0, 3, 1, 2), node("Mul", image, planes, scale))
}

// quantiserOfBytes returns the image's only reader if all that it does is to restore the picture's bytes, or else -1.
func (g *Graph) quantiserOfBytes(image string) int {
	reads := func(n *Node) bool { return slices.Contains(n.Inputs, image) }
	i := slices.IndexFunc(g.Nodes, reads)
	if i < 0 || slices.ContainsFunc(g.Nodes[i+1:], reads) || g.branches() {
		return -1
	}
	n, constants := g.Nodes[i], g.constantsByName()
	if n.Op != "QuantizeLinear" || len(n.Inputs) != 3 || len(n.Outputs) != 1 {
		return -1
	}
	step, zero := constants[n.Inputs[1]].scalar(), constants[n.Inputs[2]]
	// The brightest byte is the first that an inexact step would round to another.
	if zero.GetElement() == uint8Element && zero.scalar() == 0 && math.Abs(1/step-255) < 0.25 {
		return i
	}
	return -1
}

// branches reports whether the graph holds others, which may read any of its values.
func (g *Graph) branches() bool {
	return slices.ContainsFunc(g.Nodes, func(n *Node) bool { return n.Op == "If" || n.Op == "Loop" || n.Op == "Scan" })
}

// scalar returns a tensor's only float or byte, or else NaN.
func (t *Tensor) scalar() float64 {
	switch raw := t.GetRaw(); {
	case len(t.GetFloats()) == 1:
		return float64(t.Floats[0])
	case len(t.GetInts()) == 1:
		return float64(t.Ints[0])
	case t.GetElement() == float32Element && len(raw) == 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	case t.GetElement() == uint8Element && len(raw) == 1:
		return float64(raw[0])
	}
	return math.NaN()
}
