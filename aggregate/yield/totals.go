package yield

import (
	"cmp"
	"slices"

	"bushel/aggregate/sizing"
	"bushel/internal/files/table"
	"bushel/schemas"
)

// total is a sum of blocks, with their sizes.
type total struct {
	figures
	sizes  sizing.Crop
	blocks []string
	// sized says that some block's mass has an error of its own.
	sized bool
}

func (t *total) add(name string, f figures, b *blockOutlook) {
	t.figures.add(f)
	if t.blocks = append(t.blocks, name); f.cropped {
		t.sized = t.sized || b.mass.OwnSigma+b.mass.SharedSigma > 0
		t.fruit.Add(f.fruit)
		t.tonnes.Add(f.tonnes)
		t.sizes.Add(b.mass.Result, f.fruit.Mean, f.tonnes.Mean, b.harvest.MinSizeMM)
	}
}

func (t *total) yield(units schemas.Units) schemas.Yield {
	if !t.sized && t.fruit.Mean > 0 {
		t.tonnes = t.fruit.Times(t.tonnes.Mean/t.fruit.Mean, 0, 0) // the interval is then the fruit's
	}
	y := t.figures.yield()
	if sizes := t.sizes.Measured(); sizes != nil {
		y.DiameterMM, y.Sizes = round(sizes.Mean(), 1), sizes.Classes()
	}
	if y.Packout = t.sizes.Packout(); units == schemas.US {
		y.US = y.InUS()
	}
	return y
}

// addUp gives an outlook's forecast without rows and outlines.
func (l *Ledger) addUp(o *outlook, outlooks []*outlook) *schemas.Forecast {
	f := &schemas.Forecast{
		Name: l.ground.Name, Harvest: l.plan.HarvestOf("", o.season, o.until), Units: cmp.Or(l.plan.Units, schemas.Metric),
		Survey:    schemas.Survey{Name: o.name, From: o.from, To: o.to, Flights: len(o.flights), Season: o.season, Current: o.current},
		Cultivars: []schemas.CultivarYield{}, Flights: l.flightUses(o),
	}
	var all total
	var cultivars []*total
	for i, block := range l.ground.Blocks {
		b, own := &o.blocks[i], total{}
		one := l.blockFigures(b, i)
		one.pickedBins, one.pickedTonnes = l.picked(o, outlooks, i)
		own.add(block.Name, one, b)
		y := schemas.BlockYield{ID: block.ID, Name: block.Name, Cultivar: block.Cultivar, NonBearing: block.NonBearing, Harvest: b.harvest, Yield: own.yield(f.Units)}
		if m := b.latest(); m != nil {
			y.Survey = m.survey.name
		}
		for _, lender := range b.lenders {
			y.BorrowedFrom = append(y.BorrowedFrom, l.ground.Blocks[lender.block].Name)
		}
		if f.Blocks = append(f.Blocks, y); block.NonBearing {
			all.visible, all.windfalls = all.visible+one.visible, all.windfalls+one.windfalls
			continue
		}
		c := slices.IndexFunc(f.Cultivars, func(c schemas.CultivarYield) bool { return table.Key(c.Cultivar) == table.Key(block.Cultivar) })
		if c < 0 {
			c, cultivars, f.Cultivars = len(cultivars), append(cultivars, &total{}), append(f.Cultivars, schemas.CultivarYield{Cultivar: block.Cultivar})
		}
		cultivars[c].add(block.Name, one, b)
		all.add(block.Name, one, b)
	}
	for c, sum := range cultivars {
		f.Cultivars[c].Blocks, f.Cultivars[c].Yield = sum.blocks, sum.yield(f.Units)
	}
	for _, use := range f.Flights {
		f.Survey.Unplaced += use.Unplaced
	}
	f.Survey.Yield, f.Weeks = all.yield(f.Units), pickingWeeks(f.Blocks)
	f.Panels, f.Samples = o.recordUses()
	f.Notes = l.notes(o, f)
	return f
}

// pickingWeeks puts each block's crop in the week of its picking date.
func pickingWeeks(blocks []schemas.BlockYield) []schemas.PickingWeek {
	weeks := []schemas.PickingWeek{}
	for _, block := range blocks {
		if block.PickingDate == "" || block.Tonnes == 0 {
			continue
		}
		date := block.PickingDate.Time()
		monday := schemas.DayOf(date.AddDate(0, 0, -(int(date.Weekday())+6)%7))
		i, found := slices.BinarySearchFunc(weeks, monday, func(week schemas.PickingWeek, from schemas.Day) int { return cmp.Compare(week.From, from) })
		if !found {
			weeks = slices.Insert(weeks, i, schemas.PickingWeek{From: monday})
		}
		weeks[i].Blocks, weeks[i].Bins, weeks[i].Tonnes = append(weeks[i].Blocks, block.Name), round(weeks[i].Bins+block.Bins, 2), round(weeks[i].Tonnes+block.Tonnes, 4)
	}
	return weeks
}

// recordUses lists the records behind the blocks' figures and, in the current survey, those that wait.
func (o *outlook) recordUses() (panels []schemas.PanelUse, samples []schemas.SampleUse) {
	panels, samples = []schemas.PanelUse{}, []schemas.SampleUse{}
	listed := map[string]bool{}
	list := func(use schemas.SampleUse) {
		if !listed[use.ID] {
			listed[use.ID], samples = true, append(samples, use)
		}
	}
	for _, b := range o.blocks {
		if m := b.latest(); m != nil {
			panels = append(panels, m.panelUses...)
		}
		for _, use := range b.mass.samples {
			list(use)
		}
	}
	if !o.current {
		return panels, samples
	}
	for _, j := range o.loose.panels {
		panels = append(panels, panelUse(j))
	}
	waiting := func(use schemas.SampleUse, s *survey) {
		if s == o.survey && use.Block != "" {
			use.Survey, use.Unused = "", "it waits for a flight of its block within a week of "+string(use.Date)
		}
		if use.Unused != "" {
			list(use)
		}
	}
	for _, j := range o.loose.weights {
		waiting(weightUse(j), j.survey)
	}
	for _, j := range o.loose.calipers {
		waiting(caliperUse(j), j.survey)
	}
	return panels, samples
}
