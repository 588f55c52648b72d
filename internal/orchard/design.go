package orchard

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"bushel/schemas"
)

// ErrRedrawn is the error of a sampling design that was made for other rows.
var ErrRedrawn = errors.New("the plan was made for another map of the orchard, so make it again")

// SetDesign has surveys follow a sampling design, or none.
func (p *Plan) SetDesign(d *schemas.Design) error {
	g, err := p.ground()
	if err == nil && d != nil {
		err = g.Fits(d)
	}
	if err == nil {
		p.Design = d
	}
	return err
}

// Fits refuses a design that was made for other rows.
func (g *Ground) Fits(d *schemas.Design) error {
	for _, s := range slices.Concat(d.Stretches, d.Panels) {
		if _, err := g.FindStretch(s); err != nil {
			return err
		}
	}
	return nil
}

// FindStretch returns the number of a stretch's row, if the stretch still lies where it did.
func (g *Ground) FindStretch(s schemas.Stretch) (int, error) {
	const movedM = 1.0
	row, err := g.FindRow(s.Block, s.Row)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrRedrawn, err)
	}
	alongM, rightM, _ := g.Rows[row].Locate(g.Metres(orb.Point{s.Longitude, s.Latitude}))
	if !(math.Hypot(alongM-s.FromM, rightM) <= movedM && g.Rows[row].holds(s.FromM, s.ToM)) {
		return 0, fmt.Errorf("%w: row %.40q of block %.40q lies elsewhere", ErrRedrawn, s.Row, s.Block)
	}
	return row, nil
}
