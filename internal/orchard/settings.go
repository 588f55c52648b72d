package orchard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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
	// Withdrawn are settings that stop holding, unless another value has taken their place.
	Withdrawn Settings  `json:"withdrawn,omitzero"`
	Entered   time.Time `json:"entered,omitzero"`
}

func (s Settings) check() error {
	switch {
	case s.MassG != nil && *s.MassG != 0 && CheckMass(*s.MassG) != nil:
		return CheckMass(*s.MassG)
	case s.BinKG != nil && !(*s.BinKG >= 1 && *s.BinKG <= 5000):
		return fmt.Errorf("a bin of %g kg is outside 1 to 5000 kg", *s.BinKG)
	case s.Drop != nil && !(*s.Drop >= 0 && *s.Drop < 1):
		return fmt.Errorf("a drop of %g is not a share from 0 to below 1; write 5 %% as 0.05", *s.Drop)
	case s.MinSizeMM != nil && *s.MinSizeMM != 0 && !(*s.MinSizeMM >= 20 && *s.MinSizeMM <= maxDiameterMM):
		return fmt.Errorf("a minimum size of %.4g mm is neither 0 nor from 20 to %d mm; check the unit", *s.MinSizeMM, maxDiameterMM)
	case s.TargetPerTree != nil && *s.TargetPerTree != 0 && !(*s.TargetPerTree >= 1 && *s.TargetPerTree <= 10_000):
		return fmt.Errorf("a target of %g fruit a tree is neither 0 nor from 1 to 10,000", *s.TargetPerTree)
	case s.PickingDate != nil:
		return checkDay(*s.PickingDate)
	}
	return nil
}

// or fills in what is not set from other settings.
func (s Settings) or(t Settings) Settings {
	return Settings{
		cmp.Or(s.MassG, t.MassG), cmp.Or(s.BinKG, t.BinKG), cmp.Or(s.Drop, t.Drop), cmp.Or(s.PickingDate, t.PickingDate),
		cmp.Or(s.MinSizeMM, t.MinSizeMM), cmp.Or(s.TargetPerTree, t.TargetPerTree),
	}
}

// except leaves out what has the same value in other settings.
func (s Settings) except(t Settings) Settings {
	return Settings{
		unless(s.MassG, t.MassG), unless(s.BinKG, t.BinKG), unless(s.Drop, t.Drop), unless(s.PickingDate, t.PickingDate),
		unless(s.MinSizeMM, t.MinSizeMM), unless(s.TargetPerTree, t.TargetPerTree),
	}
}

func unless[T comparable](value, same *T) *T {
	if value != nil && same != nil && *value == *same {
		return nil
	}
	return value
}

// SetHarvest changes settings of a block, or with an empty name those of every block that lacks its own.
func (p *Plan) SetHarvest(block string, s Settings, now time.Time) error {
	block, err := p.blockNamed(block)
	if err = cmp.Or(s.check(), err); err == nil && s != (Settings{}) {
		p.Changes = append(slices.Clip(p.Changes), Change{Block: block, Settings: s, Entered: now})
	}
	return err
}

// ClearHarvest returns a block to the orchard's settings, or with an empty name the orchard to the defaults.
func (p *Plan) ClearHarvest(block string, now time.Time) error {
	block, err := p.blockNamed(block)
	if err != nil {
		return err
	}
	var own Settings
	for _, c := range p.Changes {
		if c.Block == block {
			own = c.or(own.except(c.Withdrawn))
		}
	}
	p.Changes = append(slices.Clip(p.Changes), Change{Block: block, Withdrawn: own, Entered: now})
	return nil
}

// blockNamed spells a block's name as the orchard does. The empty name stays empty.
func (p *Plan) blockNamed(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	g, err := p.ground()
	if err != nil {
		return "", err
	}
	r := Record{Block: name}
	err = r.settle(g)
	return r.Block, err
}

// SetUnits chooses the units that people are shown.
func (p *Plan) SetUnits(units schemas.Units) error {
	units = schemas.Units(strings.ToLower(string(units)))
	if units != schemas.Metric && units != schemas.US {
		return fmt.Errorf("the units are %s or %s, not %.20q", schemas.Metric, schemas.US, units)
	}
	p.Units = units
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
			own = c.or(own.except(c.Withdrawn))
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
	if o.Southern() && t.Month() >= time.August {
		return t.Year() + 1
	}
	return t.Year()
}

// Southern reports whether the orchard, which may be nil, lies south of the equator.
func (o *Orchard) Southern() bool {
	return o != nil && len(o.Blocks) > 0 && o.Blocks[0].Outline[0][0][0].Lat() < 0
}
