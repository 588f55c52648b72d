package yield

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"bushel/aggregate/estimate"
	"bushel/internal/files/table"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// Blocks are alike if their cultivar is the same, their trees stand within likeSpacing times as close, and they are
// in full bearing, from matureYears on, or else within a year of one age.
const matureYears, likeSpacing = 7, 1.5

// measured is a block's survey with the records that joined it, and what they make of it.
type measured struct {
	*blockSurvey
	survey   *survey
	panels   []joined[orchard.Panel]
	weights  []joined[orchard.Weight]
	calipers []joined[orchard.SizeSample]

	// The rest is filled in for a block's last in each survey.
	panelUses []schemas.PanelUse
	panelsIn  map[schemas.View][]estimate.Panel
	// evidence is in terms of view. rowScales turn each row's visible fruit into those, and convertedShare of it was seen
	// in other views. leftOut are the views that could not be converted.
	view           schemas.View
	evidence       estimate.Block
	rowScales      []float64
	convertedShare float64
	leftOut        []schemas.View
	crop           crop
}

// crop is the estimate of a block's fruit.
type crop struct {
	fruit      estimate.Quantity
	rows       []estimate.Quantity
	calibrated bool
}

func cropOf(result estimate.Result, block int) crop {
	return crop{result.Blocks[block], result.Rows[block], result.Calibrated}
}

// outlook is the orchard as a survey left it.
type outlook struct {
	*survey
	current bool
	season  int
	// until is when a later survey took its place, and next that survey's first day. They are zero while none has.
	until  time.Time
	next   day
	blocks []blockOutlook
	// loose is the records that joined no block's survey.
	loose *looseRecords
	// totals is the forecast without rows and outlines.
	totals *schemas.Forecast
}

// blockOutlook is a block's part of an outlook.
type blockOutlook struct {
	// history is its surveys of the season so far, oldest first. Without any, lenders are the like blocks that have one.
	history []*measured
	lenders []*measured
	crop
	harvest schemas.Harvest
	mass    mass
}

// latest is the survey that the block's figure comes from, or nil.
func (b *blockOutlook) latest() *measured {
	if len(b.history) == 0 {
		return nil
	}
	return b.history[len(b.history)-1]
}

// rowScale turns a row's visible fruit into that of the view which its factor is for.
func (b *blockOutlook) rowScale(r int) float64 {
	if m := b.latest(); m != nil {
		return m.rowScales[r]
	}
	return 1
}

// lookOut gives each survey its outlook.
func (l *Ledger) lookOut(surveys []*survey) (outlooks []*outlook) {
	all := make([][]*measured, len(l.ground.Blocks))
	histories, current := make([][]*measured, len(all)), len(surveys)-1
	for i, s := range surveys {
		o := &outlook{survey: s, blocks: make([]blockOutlook, len(all))}
		if len(s.flights) > 0 {
			o.season = l.ground.Season(schemas.DayOf(s.to))
		}
		if i > 0 && o.season != outlooks[i-1].season {
			clear(histories)
		}
		for b := range all {
			for _, v := range s.blocks[b] {
				if !v.slight || len(histories[b]) == 0 {
					m := &measured{blockSurvey: v, survey: s}
					all[b], histories[b], current = append(all[b], m), append(slices.Clip(histories[b]), m), i
				}
			}
			o.blocks[b].history = histories[b]
		}
		outlooks = append(outlooks, o)
	}
	outlooks[current].current = true
	loose := l.joinRecords(surveys, all)
	for i, o := range outlooks {
		o.loose = loose
		o.findEnd(outlooks[i+1:])
		l.estimateFlown(o)
		l.borrow(o)
		for b := range o.blocks {
			o.blocks[b].harvest = l.plan.HarvestOf(l.ground.Blocks[b].Name, o.season, o.until)
			o.blocks[b].mass = l.massOf(o, b)
		}
		o.totals = l.addUp(o, outlooks)
	}
	return outlooks
}

// flew reports whether the survey gave any block its figure.
func (o *outlook) flew() bool {
	return slices.ContainsFunc(o.blocks, func(b blockOutlook) bool { return b.latest() != nil && b.latest().survey == o.survey })
}

// findEnd notes when the first later survey arrived, or this one's last flight if that came after.
func (o *outlook) findEnd(later []*outlook) {
	byStoring := func(a, b *entry) int { return a.record.Created.Compare(b.record.Created) }
	for _, other := range later {
		if !other.flew() {
			continue
		}
		if arrived := slices.MinFunc(other.flights, byStoring).record.Created; o.until.IsZero() || arrived.Before(o.until) {
			o.until = arrived
		}
		o.next = cmp.Or(o.next, dayOf(other.from))
	}
	if o.next != 0 {
		if last := slices.MaxFunc(o.flights, byStoring).record.Created; last.After(o.until) {
			o.until = last
		}
	}
}

// estimateFlown estimates the blocks that the survey flew, from that survey alone, and those of each view apart. The
// others keep their earlier crops.
func (l *Ledger) estimateFlown(o *outlook) {
	var flown []*measured
	for b := range o.blocks {
		if m := o.blocks[b].latest(); m != nil && m.survey == o.survey && !l.ground.Blocks[b].NonBearing {
			l.calibrate(m)
			flown = append(flown, m)
		}
	}
	pooled, byView := factorsOf(flown...), map[schemas.View][]*measured{}
	for _, m := range flown {
		l.gather(m, pooled)
		byView[m.view] = append(byView[m.view], m)
	}
	for _, blocks := range byView {
		result := estimate.Of(blocks[0].pool(), o.evidence(blocks, flown))
		for _, m := range blocks {
			m.crop = cropOf(result, m.block)
			m.crop.fruit = m.crop.fruit.Times(1, math.Hypot(ratioSigma*m.convertedShare, l.spacingSigma(m)), 0)
		}
	}
	for b := range o.blocks {
		if m := o.blocks[b].latest(); m != nil {
			o.blocks[b].crop = m.crop
		}
	}
}

// pool names the blocks whose estimates share their errors.
func (m *measured) pool() string { return fmt.Sprint(m.survey.number, m.view) }

// evidence lays out that of some blocks of one view, with the hand counts that this view met in their surveys' others.
func (o *outlook) evidence(blocks, others []*measured) []estimate.Block {
	evidence := make([]estimate.Block, len(o.blocks))
	for _, m := range others {
		if slices.ContainsFunc(blocks, func(block *measured) bool { return block.survey == m.survey }) {
			evidence[m.block].Panels = m.panelsIn[blocks[0].view]
		}
	}
	for _, m := range blocks {
		evidence[m.block] = m.evidence
	}
	return evidence
}

// borrow gives each bearing block that has not been flown the fruit per metre of its like blocks. Their factor rests on
// every block's hand counts, as a flown block's would.
func (l *Ledger) borrow(o *outlook) {
	var flown []*measured
	for b := range o.blocks {
		if m := o.blocks[b].latest(); m != nil && !l.ground.Blocks[b].NonBearing {
			flown = append(flown, m)
		}
	}
	groups := map[string][]int{} // the blocks that have the same lenders
	for b, block := range l.ground.Blocks {
		var key []byte
		for _, m := range flown {
			if o.blocks[b].latest() == nil && !block.NonBearing && len(block.Rows) > 0 && alike(block, l.ground.Blocks[m.block], o.season) {
				o.blocks[b].lenders, key = append(o.blocks[b].lenders, m), fmt.Append(key, m.block, " ")
			}
		}
		if key != nil {
			groups[string(key)] = append(groups[string(key)], b)
		}
	}
	for _, borrowers := range groups {
		lenders := o.blocks[borrowers[0]].lenders
		view := latestOf(lenders).view
		lenders = slices.DeleteFunc(slices.Clone(lenders), func(m *measured) bool { return m.view != view })
		evidence := o.evidence(lenders, flown)
		for _, b := range borrowers {
			o.blocks[b].lenders = lenders
			rows, _ := l.rowsOf(b)
			for _, row := range rows {
				evidence[b].Rows = append(evidence[b].Rows, unflown(row))
			}
		}
		result := estimate.Of(latestOf(lenders).pool(), evidence)
		for _, b := range borrowers {
			o.blocks[b].crop = cropOf(result, b)
		}
	}
}

// latestOf returns the latest of some blocks' surveys and, of those, the one with the most sizes.
func latestOf(surveys []*measured) *measured {
	return slices.MaxFunc(surveys, func(a, b *measured) int {
		return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(len(a.sizes), len(b.sizes)))
	})
}

func alike(a, b orchard.Block, season int) bool {
	young := func(block orchard.Block) bool { return block.Planted != 0 && season-block.Planted < matureYears }
	sameAge := young(a) == young(b) && (!young(a) || max(a.Planted-b.Planted, b.Planted-a.Planted) <= 1)
	nearM, farM := min(a.Rows[0].TreeSpacingM, b.Rows[0].TreeSpacingM), max(a.Rows[0].TreeSpacingM, b.Rows[0].TreeSpacingM)
	return table.Key(a.Cultivar) == table.Key(b.Cultivar) && sameAge && (nearM == 0 || farM <= likeSpacing*nearM)
}
