package onnx

import (
	"encoding/binary"
	"math"
	"slices"
)

// PatchBytes holds three rows of three pixels, and a byte that is ignored: the runtime is fastest on channels in fours.
const PatchBytes = 28

// TakeBytes makes the model take pictures as a decoder leaves them, [N,H,W,3] from 0 to 255, instead of planes from
// 0 to 1. That is a quarter of the bytes to move. An int8 model may ask instead for the patch around every
// second pixel of every second row, [N,H/2,W/2,PatchBytes], with zeros beyond the picture's edge.
func (m *Model) TakeBytes() {
	const pixels, floats, planes, scale = "bushel/pixels", "bushel/floats", "bushel/planes", "bushel/scale"
	g, image, shape := m.Graph, m.Graph.Inputs[0].Name, m.InputShape()
	i, taken := g.quantiserOfBytes(image), []int64{shape[0], shape[2], shape[3], shape[1]}
	if i >= 0 && g.readPatches(g.Nodes[i].Outputs[0]) {
		taken = []int64{shape[0], (shape[2] + 1) / 2, (shape[3] + 1) / 2, PatchBytes}
	}
	g.Inputs[0] = value(pixels, uint8Element, taken)
	if i >= 0 {
		// The shapes that the file notes for its values may no longer hold, and the runtime works them out anyway.
		g.Notes = nil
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
	n, constants := g.onlyReader(image), g.constantsByName()
	if n.GetOp() != "QuantizeLinear" || len(n.Inputs) != 3 || len(n.Outputs) != 1 {
		return -1
	}
	step, zero := constants[n.Inputs[1]].scalar(), constants[n.Inputs[2]]
	// The brightest byte is the first that an inexact step would round to another.
	if zero.GetElement() == uint8Element && zero.scalar() == 0 && math.Abs(1/step-255) < 0.25 {
		return slices.Index(g.Nodes, n)
	}
	return -1
}

// readPatches makes the convolution that reads some quantised pictures take each of its 3x3 patches as one pixel, if it
// can. The runtime would otherwise list nine addresses for each patch, which takes longer than the arithmetic.
func (g *Graph) readPatches(quantised string) bool {
	restored := g.onlyReader(quantised)
	if restored.GetOp() != "DequantizeLinear" || len(restored.Outputs) != 1 {
		return false
	}
	conv := g.onlyReader(restored.Outputs[0])
	if conv.GetOp() != "Conv" || !conv.halves() || len(conv.Inputs) < 2 || g.onlyReader(conv.Inputs[1]) != conv {
		return false
	}
	i := slices.IndexFunc(g.Nodes, func(n *Node) bool { return slices.Contains(n.Outputs, conv.Inputs[1]) })
	if i < 0 || g.Nodes[i].Op != "DequantizeLinear" || len(g.Nodes[i].Inputs) != 3 || g.onlyReader(g.Nodes[i].Inputs[0]) == nil {
		return false
	}
	constants := g.constantsByName()
	weights, zero := constants[g.Nodes[i].Inputs[0]], constants[g.Nodes[i].Inputs[2]]
	const taps = 3 * 3
	filters := len(weights.GetRaw()) / (3 * taps)
	if weights.GetElement() != int8Element || !slices.Equal(weights.Shape, []int64{int64(filters), 3, 3, 3}) || !zero.allZero() {
		return false
	}
	reordered := make([]byte, filters*PatchBytes)
	for i, weight := range weights.Raw[:filters*3*taps] {
		filter, channel, tap := i/(3*taps), i/taps%3, i%taps
		reordered[filter*PatchBytes+3*tap+channel] = weight
	}
	weights.Raw, weights.Shape, conv.Attributes = reordered, []int64{int64(filters), PatchBytes, 1, 1}, nil
	return true
}

// halves reports whether a convolution has a 3x3 kernel around every second pixel, and nothing else to it.
func (n *Node) halves() bool {
	wanted := map[string][]int64{"kernel_shape": {3, 3}, "strides": {2, 2}, "pads": {1, 1, 1, 1}, "dilations": {1, 1}}
	found := 0
	for _, a := range n.Attributes {
		if numbers, known := wanted[a.Name]; known && slices.Equal(a.Numbers, numbers) {
			found++
		} else if a.Name != "group" || a.GetNumber() != 1 {
			return false
		}
	}
	return found == len(wanted)
}

// onlyReader returns the one node that reads a value, or else nil.
func (g *Graph) onlyReader(name string) *Node {
	reads := func(n *Node) bool { return slices.Contains(n.Inputs, name) }
	i := slices.IndexFunc(g.Nodes, reads)
	if i < 0 || slices.ContainsFunc(g.Nodes[i+1:], reads) || g.branches() {
		return nil
	}
	return g.Nodes[i]
}

func (t *Tensor) allZero() bool {
	return t != nil && !slices.ContainsFunc(t.Raw, func(b byte) bool { return b != 0 }) &&
		!slices.ContainsFunc(t.Ints, func(i int32) bool { return i != 0 })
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
