package photos

import (
	"testing"

	"bushel/internal/testkit"
)

func TestOnlyDullFruitGetsTheSecondNetwork(t *testing.T) {
	detector := shippedDetector(t)
	for set, dull := range map[string]bool{"bbch76": false, "bbch81": false, "add256": true} {
		folder := testkit.Shared(t, "data/photos/"+set)
		chosen, err := Choose(t.Context(), detector, folder)
		if err != nil || (chosen != detector) != dull {
			t.Fatalf("%s: chose the wrong network, %v", set, err)
		}
		if dull {
			if got, err := Score(t.Context(), chosen, folder); err != nil || got.AP50 < 0.62 {
				t.Errorf("%s: got %+v, %v", set, got, err)
			}
		}
	}
}
