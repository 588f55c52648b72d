package orchard

import "testing"

func TestMetresAndTreesOfOnePanelMustAgree(t *testing.T) {
	row := GroundRow{Row: Row{TreeSpacingM: 1}, Course: Course{alongM: []float64{0, 40}}}
	for firstTree, agrees := range map[int]bool{11: true, 12: false, 21: false} {
		p := Panel{FromM: 10, ToM: 15.2, FromTree: firstTree, ToTree: firstTree + 4}
		if err := p.settleTrees(row); (err == nil) != agrees || agrees && p.ToM != 15.2 {
			t.Errorf("from tree %d: %+v, %v", firstTree, p, err)
		}
	}
}
