package orchard

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"bushel/internal/files/table"
	"bushel/internal/orchard/unit"
	"bushel/schemas"
)

var yearIn = regexp.MustCompile(`\b(?:19|20)\d\d\b`)

// describe gives a block its age, whether it bears, and its settings.
func (f feature) describe(block *Block) error {
	if p := f.take(yearIn.MatchString, "planted", "year_planted", "planting_year", "plant_year", "planting_date", "date_planted"); p != nil {
		block.Planted, _ = strconv.Atoi(yearIn.FindString(p.value)) // four digits
	} else if p := f.take(figure.MatchString, "age", "age_years", "tree_age"); p != nil {
		years, err := p.number(0, 200)
		if err != nil {
			return err
		}
		block.Planted = time.Now().Year() - int(years)
	}
	// A number under the name bearing is the rows' direction.
	if p := f.take(func(value string) bool { return isYesOrNo(value) || value == "0" || value == "1" }, "non_bearing"); p != nil {
		block.NonBearing = p.value == "1" || isYes(p.value) && table.Key(p.value) != "bearing" || isNonBearing(p.value)
	} else if p := cmp.Or(f.take(isYesOrNo, "bearing", "is_bearing"), f.take(isNonBearing, "status")); p != nil {
		block.NonBearing = !isYes(p.value)
	}
	var err error
	if block.Settings, err = f.settings(); err != nil {
		return err
	}
	return block.Settings.check()
}

func isYes(value string) bool {
	return slices.Contains([]string{"true", "yes", "y", "bearing"}, table.Key(value))
}

func isNonBearing(value string) bool {
	return slices.Contains([]string{"nonbearing", "notbearing"}, table.Key(value))
}

func isYesOrNo(value string) bool {
	return isYes(value) || isNonBearing(value) || slices.Contains([]string{"false", "no"}, table.Key(value))
}

func (f feature) settings() (s Settings, failures error) {
	given := func(value float64, err error) *float64 {
		if failures = errors.Join(failures, err); math.IsNaN(value) {
			return nil
		}
		return &value
	}
	s.MassG = given(f.measure(unit.Gram, 0, maxMassG, "mass", "fruit_mass", "fruit_weight"))
	s.BinKG = given(f.measure(unit.Kilogram, 1, 5000, "bin", "bin_size", "bin_mass", "bin_weight"))
	s.MinSizeMM = given(f.measure(unit.Millimetre, 0, maxDiameterMM, "min_size", "minimum_size"))
	s.TargetPerTree = given(f.take(figure.MatchString, "target_per_tree", "target", "target_crop_load", "target_fruit_per_tree").number(0, 10_000))
	if p := f.take(nil, "drop", "drop_share", "drop_percent", "drop_pct"); p != nil {
		s.Drop = given(p.share())
	}
	if p := f.take(nil, "picking_date", "pick_date", "harvest_date"); p != nil {
		day, err := table.ReadDate(p.value)
		if s.PickingDate = new(schemas.DayOf(day)); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	return s, failures
}

// share reads a share from 0 to 1, or a percentage if its name or its value says so.
func (p *property) share() (float64, error) {
	share, err := p.cell(" \u00a0%").Number(0)
	if key := table.HeadingKey(cmp.Or(p.whole, p.name)); strings.HasSuffix(p.value, "%") || strings.HasSuffix(key, "percent") || strings.HasSuffix(key, "pct") {
		share /= 100
	}
	if err != nil || share < 0 || share > 1 {
		return 0, fmt.Errorf("%s is %.40q, but must be a share such as 0.05 or 5 %%", p.name, p.value)
	}
	return share, nil
}
