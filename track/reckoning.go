package track

import (
	"math/cmplx"
	"slices"
)

const (
	// reckoningReach is the travel, in picture widths, over which the camera's own motion says where a view is. A
	// little further, and it may have turned full circle.
	reckoningReach = 3.5
	// reckoningSlack is how far off that may be. Less would refuse views that parallax has moved.
	reckoningSlack = 0.5
	// circlingCost ends it within a quarter of a circle around a tree, which comes back to a view with no shift to show.
	circlingCost = 3
)

// reckoning follows the latest views as the camera moves on, so that trees that merely look like them are told apart.
type reckoning []bearing

type bearing struct {
	View uint32
	// Since is the picture's motion since the view, and Travel the length of its path.
	Since  similarity
	Travel float64
}

func (r *reckoning) advance(moved *camera) {
	for i := range *r {
		b := &(*r)[i]
		b.Since, b.Travel = b.Since.then(moved.plane()), b.Travel+moved.travel()+circlingCost*moved.circling().Length()
	}
	*r = slices.DeleteFunc(*r, func(b bearing) bool { return b.Travel > reckoningReach })
}

// allows says that a view could lie on the frame as an alignment has it.
func (r *reckoning) allows(view uint32, a alignment) bool {
	return !slices.ContainsFunc(*r, func(b bearing) bool {
		return b.View == view && cmplx.Abs(b.Since.Shift-a.rough.Shift) > reckoningSlack
	})
}
