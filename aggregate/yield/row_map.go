package yield

import (
	"math"
	"slices"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// rowMap is where along a row its visible fruit hangs.
type rowMap struct {
	left, right schemas.SideYield
	// trees is each tree's, or NotFlown. If only one side of a tree was flown, the other is taken to be like it.
	trees []float32
	// sides and stretchM are what it was drawn from.
	sides    [2]side
	stretchM float64
}

// drawRow maps a block's row r, whose number in the orchard is given too, from a survey that may be nil. A new flight
// changes few rows, so the others keep their maps.
func drawRow(m *measured, r, number int, row orchard.GroundRow, stretchM float64) *rowMap {
	drawn := &rowMap{stretchM: stretchM}
	if m != nil {
		drawn.sides = m.rows[r]
		if old := m.survey.maps[number]; old != nil && old.stretchM == stretchM && old.sides[0].same(drawn.sides[0]) && old.sides[1].same(drawn.sides[1]) {
			return old
		}
		m.survey.maps[number] = drawn
	}
	drawn.left, drawn.right = drawn.sides[0].yield(row.LengthM(), stretchM), drawn.sides[1].yield(row.LengthM(), stretchM)
	if row.TreeSpacingM > 0 {
		drawn.trees = make([]float32, max(int(math.Round(row.LengthM()/row.TreeSpacingM)), 1))
	}
	for i := range drawn.trees {
		fromM, toM := float64(i)*row.TreeSpacingM, float64(i+1)*row.TreeSpacingM
		if i == len(drawn.trees)-1 {
			toM = row.LengthM()
		}
		left, leftM := drawn.sides[0].between(fromM, toM)
		right, rightM := drawn.sides[1].between(fromM, toM)
		if drawn.trees[i] = schemas.NotFlown; 2*max(leftM, rightM) >= toM-fromM {
			drawn.trees[i] = float32(float64(left+right) * 2 * (toM - fromM) / (leftM + rightM))
		}
	}
	return drawn
}

// same reports whether two sides of one row take the same stretches from the same passes.
func (s side) same(other side) bool {
	return s.visible == other.visible && slices.EqualFunc(s.claims, other.claims, func(a, b claim) bool {
		return a.pass.Pass == b.pass.Pass && a.fromM == b.fromM && a.toM == b.toM
	})
}

func (m *rowMap) onTrees(factor float64) []int32 {
	trees := make([]int32, len(m.trees))
	for i, visible := range m.trees {
		if trees[i] = schemas.NotFlown; visible >= 0 {
			trees[i] = int32(math.Round(factor * float64(visible)))
		}
	}
	return trees
}

func (s side) yield(lengthM, stretchM float64) schemas.SideYield {
	n := int(math.Ceil(round(lengthM/stretchM, 2)))
	y := schemas.SideYield{PerMetre: make([]float64, max(n, 1)), Gaps: s.flown.gaps(lengthM)}
	for i := range y.PerMetre {
		fromM, toM := stretch(i, len(y.PerMetre), lengthM)
		visible, flownM := s.between(fromM, toM)
		if y.Visible, y.PerMetre[i] = y.Visible+visible, schemas.NotFlown; 2*flownM >= toM-fromM {
			y.PerMetre[i] = round(float64(visible)/flownM, 1)
		}
	}
	return y
}
