package onnx

import (
	"slices"

	"google.golang.org/protobuf/proto"
)

// OperatorsOnCPU reads a model that ONNX Runtime saved after placing it on a GPU, and returns the operators that read
// what it copies back to the CPU.
func OperatorsOnCPU(file []byte) (operators []string) {
	var m Model
	if proto.Unmarshal(file, &m) != nil {
		return nil
	}
	var copied []string
	for _, n := range m.GetGraph().GetNodes() {
		if n.Op == "MemcpyToHost" {
			copied = append(copied, n.Outputs...)
		}
	}
	for _, n := range m.GetGraph().GetNodes() {
		if slices.ContainsFunc(n.Inputs, func(name string) bool { return slices.Contains(copied, name) }) {
			operators = append(operators, n.Op)
		}
	}
	slices.Sort(operators)
	return slices.Compact(operators)
}
