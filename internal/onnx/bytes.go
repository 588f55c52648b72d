package onnx

import (
	"encoding/binary"
	"math"
	"slices"
)

// TakeBytes makes the model take pictures as a decoder leaves them, [N,H,W,3] from 0 to 255, instead of planes from
// 0 to 1. That is a quarter of the bytes to move. An int8 model may ask for a fourth channel, which it ignores.
func (m *Model) TakeBytes() {
	const pixels, floats, planes, scale = "bushel/pixels", "bushel/floats", "bushel/planes", "bushel/scale"
	g, image, shape := m.Graph, m.Graph.Inputs[0].Name, m.InputShape()
	i, channels := g.quantiserOfBytes(image), shape[1]
	if i >= 0 && channels == 3 && g.addChannel(g.Nodes[i].Outputs[0]) {
		channels++
	}
	g.Inputs[0] = value(pixels, uint8Element, []int64{shape[0], shape[2], shape[3], channels})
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

// addChannel gives the convolution that reads some quantised pictures a fourth channel of zero weights, if it can.
// The runtime's direct integer convolution takes channels in fours, and is nearly twice as fast as its other one.
func (g *Graph) addChannel(quantised string) bool {
	restored := g.onlyReader(quantised)
	if restored.GetOp() != "DequantizeLinear" || len(restored.Outputs) != 1 {
		return false
	}
	conv := g.onlyReader(restored.Outputs[0])
	if conv.GetOp() != "Conv" || len(conv.Inputs) < 2 || g.onlyReader(conv.Inputs[1]) != conv {
		return false
	}
	i := slices.IndexFunc(g.Nodes, func(n *Node) bool { return slices.Contains(n.Outputs, conv.Inputs[1]) })
	if i < 0 || g.Nodes[i].Op != "DequantizeLinear" || len(g.Nodes[i].Inputs) != 3 || g.onlyReader(g.Nodes[i].Inputs[0]) == nil {
		return false
	}
	constants := g.constantsByName()
	weights, zero := constants[g.Nodes[i].Inputs[0]], constants[g.Nodes[i].Inputs[2]]
	shape := weights.GetShape()
	if weights.GetElement() != int8Element || len(shape) != 4 || shape[1] != 3 || !zero.allZero() {
		return false
	}
	kernel := int(shape[2] * shape[3])
	if kernel < 1 || kernel > len(weights.Raw) || int64(len(weights.Raw)) != shape[0]*int64(3*kernel) {
		return false
	}
	var widened []byte
	for filter := range slices.Chunk(weights.Raw, 3*kernel) {
		widened = append(append(widened, filter...), make([]byte, kernel)...)
	}
	weights.Raw, shape[1] = widened, 4
	return true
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
