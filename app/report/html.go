package report

import (
	_ "embed"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"bushel/schemas"
)

//go:embed report.html
var pageTemplate string

// page is what the template shows.
type page struct {
	*Report
	Overview                    *chart
	OverviewScale, StretchScale scale
}

// bar is a figure's place in a chart: its percentage of the largest.
type bar[T any] struct {
	Of      T
	Percent float64
}

// bars scales some figures for a chart, and leaves out those at either end that are below a least value.
func bars[T any](items []T, least float64, value func(T) float64) (scaled []bar[T]) {
	for len(items) > 0 && value(items[0]) < least {
		items = items[1:]
	}
	for len(items) > 0 && value(items[len(items)-1]) < least {
		items = items[:len(items)-1]
	}
	most := math.SmallestNonzeroFloat64
	for _, item := range items {
		most = max(most, value(item))
	}
	for _, item := range items {
		scaled = append(scaled, bar[T]{item, math.Round(100 * value(item) / most)})
	}
	return scaled
}

// HTML writes the report as one printable page that needs no network and runs no script.
func (r *Report) HTML(w io.Writer) error {
	m := measuresOf(r.Units)
	p := page{Report: r, StretchScale: stretchScale(r.Blocks, m.Length.size)}
	if len(r.Blocks) > 1 {
		p.Overview, p.OverviewScale = overview(r.Blocks, m)
	}
	t, err := template.New("report").Funcs(template.FuncMap{
		"whole": whole, "figure": figure, "percent": percent, "signed": signed, "yesNo": yesNo, "days": days, "shows": shows, "used": used, "fate": fate,
		"calibration": calibration, "standing": standing, "cultivarName": cultivarName, "packedOn": packedOn, "comparisons": comparisons, "join": strings.Join,
		"progress": progress,
		"m":        func() measures { return m }, "next": func(i int) int { return i + 1 },
		"gaps":        func(row schemas.RowYield) string { return gaps(row, m.Length) },
		"blockMap":    func(block schemas.BlockYield) *chart { return blockMap(block, p.StretchScale, m.Length) },
		"thinningMap": func(block schemas.BlockYield) *thinningMap { return newThinningMap(block, m.Length) },
		"anyWindfalls": func() bool {
			return r.Survey.Windfalls > 0 || slices.ContainsFunc(r.Surveys, func(s schemas.Survey) bool { return s.Windfalls > 0 })
		},
		"ratio":      func(a, b int) string { return figure(float64(a) / float64(max(b, 1))) },
		"hundredths": func(share float64) float64 { return math.Round(100 * share) },
		"bound":      m.Diameter.bare, "binSize": func() string { return r.binSize(m) }, "drop": r.drop, "unsized": unsized,
		"minimum": func(p *schemas.Packout) string { return m.Minimum(p, r.Blocks) },
		"sizeBars": func(sizes []schemas.SizeClass) any {
			return bars(sizes, leastShare, func(c schemas.SizeClass) float64 { return c.Share })
		},
		"gradeBars": func(grades []schemas.Grade) any {
			return bars(grades, leastShare, func(g schemas.Grade) float64 { return g.Share })
		},
		"weekBars": func() any { return bars(r.Weeks, 0, func(w schemas.PickingWeek) float64 { return w.Bins }) },
		"unplanned": func() (names []string) {
			for _, b := range r.Blocks {
				if b.Bins > 0 && b.PickingDate == "" {
					names = append(names, b.Name)
				}
			}
			return names
		},
		// A block that is all of its cultivar has the same sizes.
		"sharesCultivar": func(b schemas.BlockYield) bool {
			return slices.ContainsFunc(r.Cultivars, func(c schemas.CultivarYield) bool { return len(c.Blocks) > 1 && slices.Contains(c.Blocks, b.Name) })
		},
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// spread writes a setting, or its range if blocks differ in it.
func (r *Report) spread(setting func(schemas.Harvest) float64, write func(float64) string) string {
	low, high := math.Inf(1), math.Inf(-1)
	for _, block := range r.Blocks {
		low, high = min(low, setting(block.Harvest)), max(high, setting(block.Harvest))
	}
	if low == high {
		return write(low)
	}
	return write(low) + " to " + write(high)
}

func (r *Report) binSize(m measures) string {
	return r.spread(func(h schemas.Harvest) float64 { return h.BinKG }, m.Load.Exact)
}

func (r *Report) drop() string {
	return r.spread(func(h schemas.Harvest) float64 { return h.Drop }, percent)
}

// gaps says in words what is still to fly of a row.
func gaps(row schemas.RowYield, length unit) string {
	var sides []string
	for i, side := range []schemas.SideYield{row.Left, row.Right} {
		var spans []string
		for _, gap := range side.Gaps {
			if gap[1]-gap[0] < row.LengthM-0.2 {
				spans = append(spans, " "+length.Span(gap[0], gap[1]))
			}
		}
		if len(side.Gaps) > 0 {
			sides = append(sides, []string{"left", "right"}[i]+strings.Join(spans, ","))
		}
	}
	if slices.Equal(sides, []string{"left", "right"}) {
		return "both sides"
	}
	return strings.Join(sides, "; ")
}
