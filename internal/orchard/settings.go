package orchard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bushel/schemas"
)

// DefaultHarvest is for size-100 apples, 2,000 to a bin. 60 mm is the least size of the UNECE standard for apples.
func DefaultHarvest() schemas.Harvest { return schemas.Harvest{MassG: 181, BinKG: 362, MinSizeMM: 60} }

// Settings are some of those in schemas.Harvest. Nil leaves one as it is. A mass of 0 leaves it to the measurements again.
type Settings struct {
	MassG         *float64     `json:"mass_g,omitempty"`
	BinKG         *float64     `json:"bin_kg,omitempty"`
	Drop          *float64     `json:"drop,omitempty"`
	PickingDate   *schemas.Day `json:"picking_date,omitempty"`
	MinSizeMM     *float64     `json:"min_size_mm,omitempty"`
	TargetPerTree *float64     `json:"target_per_tree,omitempty"`
}

// Change is settings for a block, or without one for the orchard. It holds from the survey that was current at its entry.
type Change struct {
	Block string `json:"block,omitempty"`
	Settings
	Entered time.Time `json:"entered,omitzero"`
}

func (s Settings) check() error {
	switch {
	case s.MassG != nil && *s.MassG != 0 && CheckMass(*s.MassG) != nil:
		return CheckMass(*s.MassG)
	case s.BinKG != nil && !(*s.BinKG >= 1 && *s.BinKG <= 5000):
		return fmt.Errorf("a bin of %g kg is outside 1 to 5000 kg", *s.BinKG)
	case s.Drop != nil && !(*s.Drop >= 0 && *s.Drop < 1):
		return fmt.Errorf("a drop of %g is not a share from 0 to below 1; write 5 %% as 0.05", *s.Drop)
	}
	return nil
}

// SetHarvest changes settings of a block, or with an empty name those of every block that lacks its own.
func (p *Plan) SetHarvest(block string, s Settings, now time.Time) error {
	if err := s.check(); err != nil || s == (Settings{}) {
		return err
	}
	if block != "" {
		g, err := p.ground()
		if err != nil {
			return err
		}
		b, err := g.FindBlock(block)
		if err != nil {
			return err
		}
		block = g.Blocks[b].Name
	}
	p.Changes = append(slices.Clip(p.Changes), Change{block, s, now})
	return nil
}

// HarvestOf gives a block's settings, or with an empty name the orchard's, from the changes that were entered before a
// time; the zero time takes all. A picking date holds only in its own season.
func (p *Plan) HarvestOf(block string, season int, before time.Time) schemas.Harvest {
	h := DefaultHarvest()
	for _, name := range slices.Compact([]string{"", block}) {
		var own Settings
		for _, c := range p.Changes {
			if c.Block != name || !before.IsZero() && !c.Entered.Before(before) {
				continue
			}
			if day := c.PickingDate; day != nil && *day != "" && p.Orchard.Season(*day) != season {
				c.PickingDate = nil
			}
			own = Settings{
				cmp.Or(c.MassG, own.MassG), cmp.Or(c.BinKG, own.BinKG), cmp.Or(c.Drop, own.Drop), cmp.Or(c.PickingDate, own.PickingDate),
				cmp.Or(c.MinSizeMM, own.MinSizeMM), cmp.Or(c.TargetPerTree, own.TargetPerTree),
			}
		}
		if own.MassG != nil && *own.MassG > 0 {
			h.MassG, h.MassSet = *own.MassG, true
		}
		h.BinKG, h.Drop, h.PickingDate = *cmp.Or(own.BinKG, &h.BinKG), *cmp.Or(own.Drop, &h.Drop), *cmp.Or(own.PickingDate, &h.PickingDate)
		h.MinSizeMM, h.TargetPerTree = *cmp.Or(own.MinSizeMM, &h.MinSizeMM), *cmp.Or(own.TargetPerTree, &h.TargetPerTree)
	}
	return h
}

// Season gives the year of the harvest that a day belongs to. South of the equator, a season starts in August.
func (o *Orchard) Season(day schemas.Day) int {
	t := day.Time()
	if o != nil && len(o.Blocks) > 0 && o.Blocks[0].Outline[0][0][0].Lat() < 0 && t.Month() >= time.August {
		return t.Year() + 1
	}
	return t.Year()
}
