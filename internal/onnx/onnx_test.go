package onnx

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"bushel/models"
)

// detect/yolo runs the rewritten graphs. These tests see what a CPU's results cannot show.

func parse(t *testing.T, file []byte) *Model {
	t.Helper()
	m, err := Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestScoutIsHalvedFromItsImageToItsThreeHeads(t *testing.T) {
	m := parse(t, models.Scout)
	before, constants := len(m.Graph.Nodes), m.Graph.constantsByName()
	m.Halve()
	makers, weights, widened := map[string]string{}, 0, 0
	for _, n := range m.Graph.Nodes {
		makers[n.Outputs[0]] = n.Op
		switch {
		case n.Op != "Cast":
		case constants[n.Inputs[0]] != nil:
			weights++
		case n.Inputs[0] == n.Outputs[0]+"/bushel/half":
			if widened++; makers[n.Inputs[0]] != "Conv" {
				t.Errorf("%s leaves 16 bits", n.Outputs[0])
			}
		}
	}
	if added := len(m.Graph.Nodes) - before; widened != 3 || added != 1+weights+widened {
		t.Errorf("%d casts were added: %d of weights, and %d to 32 bits", added, weights, widened)
	}
}

func TestAQuantiserIsSkippedOnlyIfItRestoresTheBytes(t *testing.T) {
	for _, c := range []struct {
		step    float32
		zero    int32
		skipped bool
	}{{1.0 / 255, 0, true}, {1.0 / 254, 0, false}, {1.0 / 255, 1, false}, {0, 0, false}} {
		m := parse(t, models.ScoutInt8)
		constants := m.Graph.constantsByName()
		constants["images_scale"].Floats, constants["images_zero_point"].Ints = []float32{c.step}, []int32{c.zero}
		m.TakeBytes()
		if kept := slices.ContainsFunc(m.Graph.Nodes, func(n *Node) bool { return slices.Contains(n.Inputs, "images") }); kept == c.skipped {
			t.Errorf("%+v: the quantiser is kept: %v", c, kept)
		}
	}
}

func TestOnlyAnInt8ModelAsksForPatches(t *testing.T) {
	for channels, file := range map[int64][]byte{3: models.Scout, PatchBytes: models.ScoutInt8} {
		m := parse(t, file)
		if m.TakeBytes(); m.InputShape()[3] != channels {
			t.Errorf("it takes %v, want %d channels", m.InputShape(), channels)
		}
	}
}

func FuzzRewrites(f *testing.F) {
	small, _ := proto.Marshal(&Model{Opsets: []*Opset{{Version: 19}}, Graph: &Graph{
		Nodes:     []*Node{node("QuantizeLinear", "q", "x", "w", "w"), node("Conv", "c", "q", "w"), node("Relu", "y", "c")},
		Constants: []*Tensor{{Name: "w", Element: float32Element, Raw: make([]byte, 4)}},
		Inputs:    []*Value{value("x", float32Element, []int64{-1, 3, 32, 32})},
		Outputs:   []*Value{value("y", float32Element, nil)},
	}})
	f.Add(small)
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := Parse(file)
		if err != nil {
			return
		}
		shape := m.InputShape()
		m.Halve()
		m.Shortlist([]int{0})
		m.TakeBytes()
		if got := m.InputShape(); !slices.Equal(got[:3], []int64{shape[0], shape[2], shape[3]}) || got[3] != shape[1] && (shape[1] != 3 || got[3] != 4) {
			t.Fatalf("%v became %v", shape, got)
		}
	})
}

func TestOperatorsThatReadACopyOnTheCPUAreNamed(t *testing.T) {
	placed, _ := proto.Marshal(&Model{Graph: &Graph{Nodes: []*Node{
		node("Conv", "a", "x"), node("MemcpyToHost", "b", "a"), node("Mod", "c", "b"), node("Mod", "d", "c", "b"),
		node("MemcpyFromHost", "e", "d"), node("Relu", "y", "e"),
	}}})
	if got, none := OperatorsOnCPU(placed), OperatorsOnCPU(models.Scout); !slices.Equal(got, []string{"Mod"}) || none != nil {
		t.Errorf("got %v, and %v for a model without copies", got, none)
	}
}
