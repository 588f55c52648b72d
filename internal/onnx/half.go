package onnx

import "slices"

// Halve runs the convolutions, and the simple steps between them, in 16-bit floats. What follows the last convolution
// stays in 32 bits, because 16 would place a box only to the nearest pixel. The runtime converts the weights as it loads.
func (m *Model) Halve() {
	g := m.Graph
	if g.branches() {
		return
	}
	const suffix = "/bushel/half"
	constants, trunk := g.constantsByName(), g.feedingConvolutions()
	// A value keeps its name for its 32-bit form, which is made only if something reads it.
	halved, onlyHalved := map[string]bool{}, map[string]bool{}
	var nodes []*Node
	narrow := func(name string) string {
		if !halved[name] {
			nodes, halved[name] = append(nodes, cast(name+suffix, name, float16Element)), true
		}
		return name + suffix
	}
	widen := func(name string) {
		if onlyHalved[name] {
			nodes, onlyHalved[name] = append(nodes, cast(name, name+suffix, float32Element)), false
		}
	}
	for _, n := range g.Nodes {
		operands := n.halvableOperands()
		halve := len(operands) > 0 && trunk[n.Outputs[0]] && !slices.ContainsFunc(operands, func(name string) bool { return !halved[name] })
		if n.Op == "Conv" && len(operands) > 1 {
			halve = constants[operands[1]].GetElement() == float32Element
		}
		for i, name := range n.Inputs {
			if halve && i < len(operands) && name != "" || n.Op == "Shape" && halved[name] {
				n.Inputs[i] = narrow(name)
			} else {
				widen(name)
			}
		}
		if halve {
			for i, name := range n.Outputs {
				n.Outputs[i], halved[name], onlyHalved[name] = name+suffix, true, true
			}
		}
		nodes = append(nodes, n)
	}
	widen(g.Outputs[0].Name)
	g.Nodes = nodes
}

// halvableOperands returns the leading inputs that share the type of the outputs, if the operator is safe in 16 bits.
func (n *Node) halvableOperands() []string {
	if n.Domain != "" || len(n.Inputs) == 0 || len(n.Outputs) == 0 || n.Op == "MaxPool" && len(n.Outputs) > 1 {
		return nil
	}
	switch n.Op {
	case "Conv", "Add", "Mul", "Concat":
		return n.Inputs
	case "Relu", "LeakyRelu", "Sigmoid", "MaxPool", "Resize", "Split":
		return n.Inputs[:1]
	}
	return nil
}

// feedingConvolutions returns the values that some convolution depends on.
func (g *Graph) feedingConvolutions() map[string]bool {
	feeding := map[string]bool{}
	for _, n := range slices.Backward(g.Nodes) {
		if n.Op == "Conv" || slices.ContainsFunc(n.Outputs, func(name string) bool { return feeding[name] }) {
			for _, name := range n.Inputs {
				feeding[name] = true
			}
		}
	}
	return feeding
}
