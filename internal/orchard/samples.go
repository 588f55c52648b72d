package orchard

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// What an apple can be, from a fruitlet at thinning to the largest cultivars. Outside, a unit or a number is wrong.
const (
	minMassG, maxMassG           = 3, 700 // as a mean
	minDiameterMM, maxDiameterMM = 5, 150
	// An apple weighs about 0.8 g for each cubic centimetre of the sphere of its diameter.
	minDensity, maxDensity = 0.3, 2
	// maxPicked, in bins or tonnes, is above the crop of any block.
	maxPicked = 1e6
)

// CheckMass refuses a mean mass that no apple has.
func CheckMass(massG float64) error {
	if massG >= minMassG && massG <= maxMassG {
		return nil
	}
	return fmt.Errorf("%.4g g cannot be an apple, which has %d to %d g; check the unit and the number of fruit", massG, minMassG, maxMassG)
}

// CheckDiameter refuses a diameter that no apple has.
func CheckDiameter(diameterMM float64) error {
	if diameterMM >= minDiameterMM && diameterMM <= maxDiameterMM {
		return nil
	}
	return fmt.Errorf("%.4g mm cannot be an apple, which has %d to %d mm; check the unit", diameterMM, minDiameterMM, maxDiameterMM)
}

// CheckFruit refuses a mass that an apple of that diameter cannot have.
func CheckFruit(diameterMM, massG float64) error {
	cm := diameterMM / 10
	if density := massG / (math.Pi / 6 * cm * cm * cm); density >= minDensity && density <= maxDensity {
		return nil
	}
	return fmt.Errorf("an apple of %.4g mm cannot weigh %.4g g; check the units", diameterMM, massG)
}

// MassG is the mean mass of the sample's fruit.
func (w Weight) MassG() float64 { return 1000 * w.MassKG / math.Max(float64(w.Fruit), 0) }

func (w *Weight) settle(g *Ground) error {
	if len(w.MassesG) > 0 {
		w.Fruit, w.MassKG = len(w.MassesG), math.Round(1000*floats.Sum(w.MassesG))/1e6
		if err := cmp.Or(CheckMass(floats.Min(w.MassesG)), CheckMass(floats.Max(w.MassesG))); err != nil {
			return err
		}
	}
	if w.Fruit < 1 {
		return errors.New("a weighed sample needs fruit, the number of apples")
	}
	return cmp.Or(CheckMass(w.MassG()), w.Record.settle(g))
}

func (s *SizeSample) settle(g *Ground) error {
	if len(s.DiametersMM) == 0 || len(s.MassesG) > 0 && len(s.MassesG) != len(s.DiametersMM) {
		return errors.New("a caliper sample needs diameters_mm, and in masses_g a mass for each or none")
	}
	for i, diameterMM := range s.DiametersMM {
		err := CheckDiameter(diameterMM)
		if err == nil && len(s.MassesG) > 0 {
			err = CheckFruit(diameterMM, s.MassesG[i])
		}
		if err != nil {
			return err
		}
	}
	return s.settleInBlock(g)
}

func (p *Picked) settle(g *Ground) error {
	if !(min(p.Bins, p.Tonnes) >= 0 && max(p.Bins, p.Tonnes) > 0 && max(p.Bins, p.Tonnes) <= maxPicked) {
		return fmt.Errorf("%g bins and %g tonnes cannot have been picked: give either, above 0 and up to a million", p.Bins, p.Tonnes)
	}
	return p.settleInBlock(g)
}

// settleInBlock is settle for a record that cannot be of the whole orchard.
func (r *Record) settleInBlock(g *Ground) error {
	if r.Block == "" && len(g.Blocks) > 1 {
		return errors.New("the orchard has several blocks, so each line needs its block")
	}
	r.Block = cmp.Or(r.Block, g.Blocks[0].Name)
	return r.settle(g)
}
