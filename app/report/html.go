package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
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

// HTML writes the report as one printable page that needs no network and runs no script.
func (r *Report) HTML(w io.Writer) error {
	p := page{Report: r, StretchScale: stretchScale(r.Blocks)}
	if len(r.Blocks) > 1 {
		p.Overview, p.OverviewScale = overview(r.Blocks)
	}
	t, err := template.New("report").Funcs(template.FuncMap{
		"whole": whole, "figure": figure, "percent": percent, "days": days, "shows": shows, "gaps": gaps,
		"next": func(i int) int { return i + 1 }, "calibration": calibration, "mass": mass,
		"blockMap": func(block schemas.BlockYield) *chart { return blockMap(block, p.StretchScale) },
		"anyWindfalls": func() bool {
			return r.Survey.Windfalls > 0 || slices.ContainsFunc(r.Surveys, func(s schemas.Survey) bool { return s.Windfalls > 0 })
		},
		"ratio": func(a, b int) string { return figure(float64(a) / float64(max(b, 1))) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// gaps says in words what is still to fly of a row.
func gaps(row schemas.RowYield) string {
	var sides []string
	for i, side := range []schemas.SideYield{row.Left, row.Right} {
		var spans []string
		for _, gap := range side.Gaps {
			if gap[1]-gap[0] < row.LengthM-0.2 {
				spans = append(spans, fmt.Sprintf(" %.0f–%.0f m", gap[0], gap[1]))
			}
		}
		if len(side.Gaps) > 0 {
			sides = append(sides, []string{"left", "right"}[i]+strings.Join(spans, ","))
		}
	}
	if row.Coverage == 0 {
		return "both sides"
	}
	return strings.Join(sides, "; ")
}
