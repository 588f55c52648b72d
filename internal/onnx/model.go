// Package onnx rewrites a network's graph, so that the device that runs it also does the work around it.
package onnx

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
)

// ONNX's numbers for the types of elements, and of attributes.
const (
	float32Element, uint8Element, int8Element, int64Element, boolElement, float16Element = 1, 2, 3, 7, 9, 10

	numberKind, numbersKind = 2, 7
)

// Parse reads a model that takes one float32 image. Of its outputs, it keeps the first.
func Parse(file []byte) (*Model, error) {
	m := &Model{}
	if err := proto.Unmarshal(file, m); err != nil {
		return nil, fmt.Errorf("not an ONNX model: %w", err)
	}
	g := m.Graph
	if len(g.GetOutputs()) == 0 {
		return nil, errors.New("not an ONNX model: it has no graph with an output")
	}
	// Old exporters list the weights as inputs too.
	constants := g.constantsByName()
	g.Inputs = slices.DeleteFunc(g.Inputs, func(v *Value) bool { return constants[v.Name] != nil })
	g.Outputs = g.Outputs[:1]
	const wanted = "a model must take one float32 image [N,3,H,W]"
	switch {
	case len(g.Inputs) != 1:
		return nil, fmt.Errorf("%s; this one has %d inputs", wanted, len(g.Inputs))
	case len(m.InputShape()) != 4:
		return nil, fmt.Errorf("%s; this one takes %v", wanted, m.InputShape())
	case g.Inputs[0].Type.Array.Element != float32Element:
		return nil, fmt.Errorf("%s; this one takes another type, so export it without half or integer input", wanted)
	}
	return m, nil
}

// Metadata returns the model's keys and their values. The last entry for a key wins.
func (m *Model) Metadata() map[string]string {
	metadata := map[string]string{}
	for _, property := range m.Properties {
		metadata[string(property.Key)] = string(property.Value)
	}
	return metadata
}

// InputShape returns the sizes of the image's axes, with -1 where any size will do.
func (m *Model) InputShape() []int64 {
	var shape []int64
	for _, axis := range m.Graph.Inputs[0].GetType().GetArray().GetShape().GetAxes() {
		size := axis.GetSize()
		if size <= 0 {
			size = -1
		}
		shape = append(shape, size)
	}
	return shape
}

// FixInput settles the image's shape, which lets the runtime work out in advance all that depends only on it.
func (m *Model) FixInput(shape []int64) {
	m.Graph.Inputs[0] = value(m.Graph.Inputs[0].Name, float32Element, shape)
}

// Names returns the names of the graph's inputs and outputs.
func (m *Model) Names() (inputs, outputs []string) {
	for _, v := range m.Graph.Inputs {
		inputs = append(inputs, v.Name)
	}
	for _, v := range m.Graph.Outputs {
		outputs = append(outputs, v.Name)
	}
	return inputs, outputs
}

// WideWeights says that some int8 weight needs all eight bits, so that the sum of two products can overflow 16.
func (m *Model) WideWeights() bool {
	wide := func(weight int32) bool { return weight < -64 || weight > 64 }
	return slices.ContainsFunc(m.Graph.Constants, func(c *Tensor) bool {
		return c.Element == int8Element &&
			(slices.ContainsFunc(c.Ints, wide) || slices.ContainsFunc(c.Raw, func(b byte) bool { return wide(int32(int8(b))) }))
	})
}

func (g *Graph) constantsByName() map[string]*Tensor {
	constants := map[string]*Tensor{}
	for _, c := range g.Constants {
		constants[c.Name] = c
	}
	return constants
}

// value declares an input or an output. Without a shape, it may have any.
func value(name string, element int32, shape []int64) *Value {
	array := &Value_Array{Element: element}
	if shape != nil {
		array.Shape = &Value_Shape{}
	}
	for _, size := range shape {
		axis := &Value_Axis{}
		if size > 0 {
			axis.Size = &size
		}
		array.Shape.Axes = append(array.Shape.Axes, axis)
	}
	return &Value{Name: name, Type: &Value_Type{Array: array}}
}

func node(op, output string, inputs ...string) *Node {
	return &Node{Op: op, Inputs: inputs, Outputs: []string{output}}
}

func (n *Node) with(name string, number int64) *Node {
	n.Attributes = append(n.Attributes, &Attribute{Name: name, Kind: numberKind, Number: &number})
	return n
}

func cast(output, input string, element int64) *Node {
	return node("Cast", output, input).with("to", element)
}

func transpose(output, input string, order ...int64) *Node {
	n := node("Transpose", output, input)
	n.Attributes = []*Attribute{{Name: "perm", Kind: numbersKind, Numbers: order}}
	return n
}
